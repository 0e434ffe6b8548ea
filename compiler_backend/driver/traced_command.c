#include "traced_command.h"

#include "failure.h"
#include "linked_libgc.h"
#include "scratch.h"

/* The additions to a link that is repeated to hook its libgc. All zero for any other run. */
struct relink {
	struct linked_libgc libgc;
	bool keeps_symbols;
};

bool traced_command_links_runtime(const struct traced_command *traced)
{
	const struct cc_command *command = &traced->compiler->command;
	return !cc_command_last(command, CC_STAGE) && !cc_command_last(command, CC_NO_RUNTIME);
}

static bool needs_preprocessor(const struct traced_command *traced)
{
	FOR_EACH_SOURCE (source, traced->sources)
		if (source->is_generated || !source->copy)
			return true;
	return cc_command_last(&traced->compiler->command, CC_FOREIGN);
}

/* The copy must find the same headers, and leave its source's name in the debug information. */
static void add_generated_copy(GStrvBuilder *builder, const char *source, const char *copy)
{
	g_autofree char *folder = g_path_get_dirname(source);
	g_autofree char *renaming = g_strdup_printf("-fdebug-prefix-map=%s=%s", copy, source);
	compiler_add_header(builder);
	g_strv_builder_add_many(builder, "-D" EMIT_SCOPES_MACRO, "-iquote", folder, copy, NULL);
	if (!strchr(source, '='))
		g_strv_builder_add(builder, renaming);
}

static bool strips(const struct cc_word *word)
{
	return text_matches("^(-Wl,)?(-s|--strip-all|-x|--discard-all)$", word->text) &&
	       word->role != CC_LANGUAGE;
}

/* Whether a source's dialect needs debug information, and the command has no -g option. */
static bool lacks_debug_option(const struct traced_command *traced)
{
	bool is_needed = false;
	FOR_EACH_WORD (word, &traced->compiler->command)
		if (text_matches("^-g(\\d|gdb|dwarf|line|$)", word->text))
			return false;
	FOR_EACH_SOURCE (source, traced->sources)
		is_needed |= source->compiled_as->dialect.needs_debug_information;
	return is_needed && traced->what & TRACE_OBJECTS;
}

bool traced_command_differs(const struct traced_command *traced)
{
	return cc_sources_have_copy(traced->sources) || traced_command_links_runtime(traced) ||
	       lacks_debug_option(traced);
}

static char *path_for_table(const struct compiler *compiler)
{
	return g_build_filename(compiler->scratch, "linked_libgc.s", NULL);
}

static void add_source(GStrvBuilder *builder, const struct cc_source *source)
{
	const struct cc_word *word = source->word;
	if (!source->copy)
		g_strv_builder_add(builder, word->text);
	else if (source->is_generated)
		add_generated_copy(builder, word->text, source->copy);
	else if (strcmp(word->chosen, "none") == 0)
		g_strv_builder_add(builder, source->copy);
	else
		g_strv_builder_add_many(builder, "-x", source->compiled_as->dialect.preprocessed,
		                        source->copy, "-x", word->chosen, NULL);
}

static void add_words(GStrvBuilder *builder, const struct traced_command *traced,
                      bool keeps_symbols)
{
	const struct cc_source *source = traced->sources;
	const bool preprocesses = needs_preprocessor(traced);
	FOR_EACH_WORD (word, &traced->compiler->command)
		if (word == source->word)
			add_source(builder, source++);
		else if (word->role != CC_FIRST_RUN && !(keeps_symbols && strips(word)) &&
		         (word->role != CC_PREPROCESSOR || preprocesses))
			g_strv_builder_add(builder, word->text);
}

/* The linker reads LD_RUN_PATH only if there is no -rpath, and the traced command adds one. */
static bool uses_run_path_variable(const struct cc_command *command)
{
	FOR_EACH_WORD (word, command)
		if (text_matches("(^|,)(--?rpath($|[,=])|-R)", word->text))
			return false;
	return g_getenv("LD_RUN_PATH") && *g_getenv("LD_RUN_PATH");
}

/* The runtime must come before libgc, and its run path after the program's own. */
static bool run(const struct traced_command *traced, const struct relink *relink, GError **error)
{
	const struct cc_command *command = &traced->compiler->command;
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	struct gclife_emitter *emitter = gclife_emit_new("");
	const char *const *flags =
	        traced_command_links_runtime(traced) ? gclife_emit_link_flags(emitter) : NULL;
	for (int i = 0; flags && i < EMIT_LIBRARY_FLAGS; i++)
		g_strv_builder_add(builder, flags[i]);
	if (lacks_debug_option(traced))
		g_strv_builder_add(builder, "-g");
	g_autofree char *table = path_for_table(traced->compiler);
	if (relink->libgc.table)
		g_strv_builder_add(builder, table);
	add_words(builder, traced, relink->keeps_symbols);
	if (relink->libgc.table)
		g_strv_builder_add(builder, relink->libgc.options->str);
	if (flags && uses_run_path_variable(command))
		g_strv_builder_add_many(builder, "-Xlinker", "-rpath", "-Xlinker",
		                        g_getenv("LD_RUN_PATH"), NULL);
	if (flags)
		g_strv_builder_addv(builder, (const char **)flags + EMIT_LIBRARY_FLAGS);
	gclife_emit_free(emitter);
	return compiler_run(traced->compiler, builder, traced->diagnostics, error);
}

bool traced_command_run(const struct traced_command *traced, GError **error)
{
	return run(traced, &(struct relink){0}, error);
}

/*
 * Makes a table from the last link's symbols. If the table changed, links again and returns true.
 */
static bool link_with_table(const struct traced_command *traced, struct relink *relink,
                            GError **error)
{
	struct linked_libgc *libgc = &relink->libgc, before = *libgc;
	g_autofree char *path = path_for_table(traced->compiler);
	*libgc = (struct linked_libgc){0};
	const bool is_new =
	        linked_libgc_read(libgc, cc_command_output(&traced->compiler->command), error) &&
	        !(before.table && g_string_equal(before.table, libgc->table));
	linked_libgc_clear(&before);
	return is_new && scratch_write(path, libgc->table->str, libgc->table->len, error) &&
	       run(traced, relink, error);
}

static bool hook_linked_libgc(const struct traced_command *traced, struct relink *relink,
                              GError **error)
{
	enum { MOST_LINKS = 5 };
	const struct cc_command *command = &traced->compiler->command;
	int links = 0;
	bool was_stripped = false;
	traced->compiler->ran_given = true; /* its diagnostics have been shown */
	relink->keeps_symbols = true;
	while (links < MOST_LINKS && link_with_table(traced, relink, error))
		links++;
	if (*error)
		return false;
	if (links == MOST_LINKS || !relink->libgc.is_whole)
		return fail(error,
		            "the copy of libgc in %s cannot be hooked, because its symbols were "
		            "optimised or stripped away",
		            cc_command_output(command));
	relink->keeps_symbols = false;
	FOR_EACH_WORD (word, command)
		was_stripped |= strips(word);
	return !was_stripped || run(traced, relink, error);
}

bool traced_command_finish_link(const struct traced_command *traced, GError **error)
{
	const struct cc_command *command = &traced->compiler->command;
	if (!traced_command_links_runtime(traced) ||
	    !linked_libgc_is_in(cc_command_output(command)))
		return true;
	struct relink relink = {0};
	const bool is_hooked = hook_linked_libgc(traced, &relink, error);
	linked_libgc_clear(&relink.libgc);
	return is_hooked;
}
