#include "preprocess.h"

#include "emit/emit.h"
#include "failure.h"
#include "parse/lexer.h"
#include "pragmas.h"
#include "scratch.h"

/* This identifies clang's output, since gcc writes <command-line>. */
#define CLANG_MARKER "\n# 1 \"<command line>\""

#define ROLE(role) (1U << (role))
/* Linker inputs are kept, in case one is really the value of an option that we do not know. */
#define EVERY_RUN (ROLE(CC_OTHER) | ROLE(CC_INPUT) | ROLE(CC_NO_RUNTIME))

/*
 * Runs the compiler with the words that have these roles and then `more`, and returns its output.
 */
static GString *output_of(struct compiler *compiler, const struct cc_source *source, unsigned roles,
                          const char *const *more, const char *path, GError **error)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	if (roles & ROLE(CC_PREPROCESSOR))
		compiler_add_header(builder);
	if (roles & ROLE(CC_PREPROCESSOR) && source->host->reads_preprocessed)
		g_strv_builder_add(builder, "-D" EMIT_SCOPES_MACRO);
	FOR_EACH_WORD (word, &compiler->command)
		if (roles & ROLE(word->role))
			g_strv_builder_add(builder, word->text);
	g_strv_builder_addv(builder, (const char **)more);
	g_strv_builder_add_many(builder, "-o", path, NULL);
	g_autofree char *text = NULL;
	size_t length;
	return compiler_run(compiler, builder, NULL, error) &&
	                       g_file_get_contents(path, &text, &length, error)
	               ? g_string_new_len(text, (gssize)length)
	               : NULL;
}

/* `option` is one more option. A caller that needs none repeats -E. */
static GString *run_preprocessor(struct compiler *compiler, const struct cc_source *source,
                                 const char *option, const char *path, GError **error)
{
	const bool is_chosen =
	        strcmp(source->word->chosen, "none") != 0; /* -x none would fool g++ */
	return output_of(
	        compiler, source, EVERY_RUN | ROLE(CC_PREPROCESSOR) | ROLE(CC_ANNOTATES),
	        is_chosen ? TEXTS("-E", option, "-x", source->word->chosen, source->word->text)
	                  : TEXTS("-E", option, source->word->text),
	        path, error);
}

static bool is_usable(const GString *text, const struct cc_source *source, GError **error)
{
	const struct host *actual = host_for_preprocessed(text->str);
	if (actual != source->compiled_as)
		return fail(error, "%s:1: the compiler treats this file as %s", source->word->text,
		            actual->dialect.title);
	return (g_str_has_prefix(text->str, "# ") && strstr(text->str, "\nstruct gclife_site {")) ||
	       fail(error, "%s:1: with these options the preprocessor gives no usable text",
	            source->word->text);
}

/*
 * clang preprocesses the text again with its predefined macros, which the source may have
 * undefined.
 */
static void undefine_system_names(GString *text)
{
	const char *marker = strstr(text->str, CLANG_MARKER);
	if (marker)
		g_string_insert(text, marker - text->str,
		                "\n#undef linux\n#undef unix\n#undef i386");
}

GString *preprocess(struct compiler *compiler, const struct cc_source *source, const char *path,
                    GError **error)
{
	g_autoptr(GString) text = run_preprocessor(compiler, source, "-E", path, error);
	if (!text || !is_usable(text, source, error))
		return NULL;
	/* clang expands the macros in a pragma only as it compiles. */
	if (strstr(text->str, CLANG_MARKER) && pragmas_affect_code(text->str)) {
		g_autoptr(GString) full = run_preprocessor(compiler, source, "-dD", path, error);
		if (!full)
			return NULL;
		g_string_free(text, TRUE);
		text = pragmas_keep_macros(full->str);
	}
	undefine_system_names(text);
	return g_steal_pointer(&text);
}

/*
 * Some effects cannot be predicted from the text: gcc's #pragma GCC target defines macros only
 * while it compiles, and clang's output never shows a #pragma pop_macro. So a file with pragmas is
 * compiled both ways, and the assembly is compared.
 */
bool preprocess_verify(struct compiler *compiler, const struct cc_source *source, const char *path,
                       const GString *text, GError **error)
{
	if (strstr(text->str, "__builtin_COLUMN"))
		return fail(
		        error,
		        "%s:1: instrumenting this file would change the value of __builtin_COLUMN",
		        source->word->text);
	if (strstr(text->str, "__builtin_source_location") &&
	    (strstr(text->str, ".column()") || strstr(text->str, "->column()")))
		return fail(
		        error,
		        "%s:1: instrumenting this file would change the columns of source_location",
		        source->word->text);
	if (!pragmas_affect_code(text->str))
		return true;
	const struct dialect *dialect = &source->compiled_as->dialect;
	g_autofree char *assembly = g_strconcat(path, ".s", NULL);
	g_autoptr(GString) wanted = output_of(
	        compiler, source, EVERY_RUN | ROLE(CC_PREPROCESSOR),
	        TEXTS("-S", "-x", dialect->language, source->word->text), assembly, error);
	g_autoptr(GString) got =
	        wanted && preprocess_write(compiler, path, text, error)
	                ? output_of(compiler, source, EVERY_RUN,
	                            TEXTS("-S", "-x", dialect->preprocessed, path), assembly, error)
	                : NULL;
	return got &&
	       (g_string_equal(got, wanted) ||
	        fail(error, "%s:1: a #pragma has another effect once this file is preprocessed",
	             source->word->text));
}

bool preprocess_write(const struct compiler *compiler, const char *path, const GString *text,
                      GError **error)
{
	const char *charset = cc_command_value(&compiler->command, "-finput-charset=");
	size_t length = text->len;
	g_autofree char *recoded = charset ? g_convert(text->str, (gssize)length, charset, "UTF-8",
	                                               NULL, &length, error)
	                                   : NULL;
	return (recoded || !charset) &&
	       scratch_write(path, recoded ? recoded : text->str, length, error);
}
