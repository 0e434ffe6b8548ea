#include "driver.h"

#include "cc_dependencies.h"
#include "failure.h"
#include "linked_libgc.h"
#include "preprocess.h"
#include "scratch.h"

#include <sys/stat.h>
#include <sys/wait.h>

struct driver {
	const struct host *host;
	enum traced what;
	struct compiler compiler;
	const struct cc_command *command; /* the compiler's */
	struct driver_result *result;
	GHashTable *rewritten;     /* the path of the traced copy, by its source's word */
	struct linked_libgc libgc; /* empty unless the link has a copy */
	bool keeps_symbols;
};

G_GNUC_PRINTF(2, 3) static void warn(struct driver *driver, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_ptr_array_add(driver->result->warnings, g_strdup_vprintf(format, arguments));
	va_end(arguments);
}

static const char *loss(const struct driver *driver)
{
	return driver->what & TRACE_CALLS
	               ? "its functions will have no breakpoints and its objects no types"
	               : "its objects will have no types";
}

/* Rewriting */

static bool is_generated(const struct driver *driver, const struct cc_word *source)
{
	return driver->host->generated && !driver->host->reads_preprocessed &&
	       driver->host->generated(source->text);
}

/* g++ takes a .c file for C++. */
static bool is_cxx(const struct driver *driver, const struct cc_word *source)
{
	return strcmp(source->language, "c++") == 0 ||
	       (driver->host == &host_cxx && strcmp(source->chosen, "c") != 0);
}

/* For one that is preprocessed first. */
static const struct host *host_of(const struct driver *driver, const struct cc_word *source)
{
	if (is_cxx(driver, source))
		return &host_cxx;
	return driver->host->reads_preprocessed && driver->host->generated(source->text)
	               ? driver->host
	               : &host_c;
}

/* It keeps the source's stem, from which the compiler names its outputs. */
static char *path_for_copy(const struct driver *driver, const struct cc_word *source)
{
	g_autofree char *folder =
	        g_strdup_printf("%s/%td", driver->compiler.scratch,
	                        source - (struct cc_word *)driver->command->words->data);
	g_autofree char *stem = g_path_get_basename(source->text);
	if (strrchr(stem, '.'))
		*strrchr(stem, '.') = '\0';
	g_mkdir_with_parents(folder, 0700);
	return g_strdup_printf("%s/%s.%s", folder, stem,
	                       is_generated(driver, source) ? "c"
	                       : is_cxx(driver, source)     ? "ii"
	                                                    : "i");
}

/* These two give false without an error if there is nothing to note. */
static bool rewrite_generated(const struct driver *driver, const struct cc_word *source,
                              const char *copy, GError **error)
{
	g_autofree char *text = NULL;
	size_t length;
	g_autoptr(GString) traced = g_file_get_contents(source->text, &text, &length, error)
	                                    ? unit_rewrite(text, length, source->text, driver->host,
	                                                   driver->what, error)
	                                    : NULL;
	if (!traced)
		return false;
	struct gclife_emitter *emitter = gclife_emit_new("");
	g_string_prepend(traced, emit_keep(emitter, "#line 1 %s\n",
	                                   gclife_emit_string(emitter, source->text)));
	gclife_emit_free(emitter);
	return scratch_write(copy, traced->str, traced->len, error);
}

static bool rewrite_written(struct driver *driver, const struct cc_word *source, const char *copy,
                            GError **error)
{
	const struct host *host = host_of(driver, source);
	driver->compiler.is_cxx = host == &host_cxx;
	driver->compiler.has_scopes = host->reads_preprocessed;
	g_autoptr(GString) text = preprocess(&driver->compiler, source, copy, error);
	g_autoptr(GString) traced =
	        text ? unit_rewrite(text->str, text->len, source->text, host, driver->what, error)
	             : NULL;
	return traced && preprocess_verify(&driver->compiler, source, copy, text, error) &&
	       preprocess_write(&driver->compiler, copy, traced, error);
}

static bool rewrite(struct driver *driver, const struct cc_word *source, GError **error)
{
	g_autofree char *copy = path_for_copy(driver, source);
	if (is_generated(driver, source) ? rewrite_generated(driver, source, copy, error)
	                                 : rewrite_written(driver, source, copy, error))
		g_hash_table_insert(driver->rewritten, (void *)source, g_steal_pointer(&copy));
	return !*error;
}

static void rewrite_sources(struct driver *driver)
{
	FOR_EACH_WORD (word, driver->command) {
		g_autoptr(GError) error = NULL;
		if (word->role == CC_SOURCE && !rewrite(driver, word, &error))
			warn(driver, "%s; %s is compiled untouched, so %s", error->message,
			     word->text, loss(driver));
	}
}

/* The traced command */

static bool links_runtime(const struct cc_command *command)
{
	return !cc_command_last(command, CC_STAGE) && !cc_command_last(command, CC_NO_RUNTIME);
}

static bool needs_preprocessor(const struct driver *driver)
{
	FOR_EACH_WORD (word, driver->command)
		if (word->role == CC_FOREIGN ||
		    (word->role == CC_SOURCE && (is_generated(driver, word) ||
		                                 !g_hash_table_contains(driver->rewritten, word))))
			return true;
	return false;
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
	return g_regex_match_simple("^(-Wl,)?(-s|--strip-all|-x|--discard-all)$", word->text,
	                            G_REGEX_RAW, 0) &&
	       word->role != CC_LANGUAGE;
}

/* Its lines, its containers' types and its members' names all come from debug information. */
static bool lacks_debug_option(const struct driver *driver)
{
	bool has_cxx = false;
	FOR_EACH_WORD (word, driver->command) {
		if (g_regex_match_simple("^-g(\\d|gdb|dwarf|line|$)", word->text, G_REGEX_RAW, 0))
			return false;
		has_cxx |= word->role == CC_SOURCE && is_cxx(driver, word);
	}
	return has_cxx && driver->what & TRACE_OBJECTS;
}

static char *path_for_table(const struct driver *driver)
{
	return g_build_filename(driver->compiler.scratch, "linked_libgc.s", NULL);
}

static void add_traced_word(const struct driver *driver, GStrvBuilder *builder,
                            const struct cc_word *word)
{
	const char *copy = g_hash_table_lookup(driver->rewritten, word);
	if (copy && is_generated(driver, word))
		add_generated_copy(builder, word->text, copy);
	else if (copy && strcmp(word->chosen, "none") == 0)
		g_strv_builder_add(builder, copy);
	else if (copy)
		g_strv_builder_add_many(builder, "-x",
		                        is_cxx(driver, word) ? "c++-cpp-output" : "cpp-output",
		                        copy, "-x", word->chosen, NULL);
	else if (word->role != CC_FIRST_RUN && !(driver->keeps_symbols && strips(word)) &&
	         (word->role != CC_PREPROCESSOR || needs_preprocessor(driver)))
		g_strv_builder_add(builder, word->text);
}

/* The linker reads it only if there is no -rpath, and the traced command has one. */
static bool uses_run_path_variable(const struct cc_command *command)
{
	FOR_EACH_WORD (word, command)
		if (g_regex_match_simple("(^|,)(--?rpath($|[,=])|-R)", word->text, G_REGEX_RAW, 0))
			return false;
	return g_getenv("LD_RUN_PATH") && *g_getenv("LD_RUN_PATH");
}

/* The runtime must come before libgc, and its run path after the program's own. */
static bool run_traced(struct driver *driver, GError **error)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	struct gclife_emitter *emitter = gclife_emit_new("");
	const char *const *flags =
	        links_runtime(driver->command) ? gclife_emit_link_flags(emitter) : NULL;
	for (int i = 0; flags && i < EMIT_LIBRARY_FLAGS; i++)
		g_strv_builder_add(builder, flags[i]);
	if (lacks_debug_option(driver))
		g_strv_builder_add(builder, "-g");
	g_autofree char *table = path_for_table(driver);
	if (driver->libgc.table)
		g_strv_builder_add(builder, table);
	FOR_EACH_WORD (word, driver->command)
		add_traced_word(driver, builder, word);
	if (driver->libgc.table)
		g_strv_builder_add(builder, driver->libgc.options->str);
	if (flags && uses_run_path_variable(driver->command))
		g_strv_builder_add_many(builder, "-Xlinker", "-rpath", "-Xlinker",
		                        g_getenv("LD_RUN_PATH"), NULL);
	if (flags)
		g_strv_builder_addv(builder, (const char **)flags + EMIT_LIBRARY_FLAGS);
	gclife_emit_free(emitter);
	return compiler_run(&driver->compiler, builder, driver->result->diagnostics, error);
}

/* Declarations that were misread must cost only the names of fields, and not the types too. */
static bool run_without_shapes(struct driver *driver)
{
	if (!(driver->what & TRACE_SHAPES) || !g_hash_table_size(driver->rewritten))
		return false;
	driver->what &= ~(unsigned)TRACE_SHAPES;
	FOR_EACH_WORD (word, driver->command) {
		g_autoptr(GError) error = NULL;
		if (g_hash_table_contains(driver->rewritten, word) &&
		    !rewrite(driver, word, &error))
			return false;
	}
	return run_traced(driver, NULL);
}

static const char *output_of(const struct cc_command *command)
{
	const struct cc_word *output = cc_command_last(command, CC_OUTPUT);
	return output ? output->value : "a.out";
}

/* Links again with the table that the last link's symbols give. Says whether that was a new one. */
static bool link_with_table(struct driver *driver, GError **error)
{
	struct linked_libgc before = driver->libgc;
	g_autofree char *path = path_for_table(driver);
	driver->libgc = (struct linked_libgc){0};
	const bool is_new = linked_libgc_read(&driver->libgc, output_of(driver->command), error) &&
	                    !(before.table && g_string_equal(before.table, driver->libgc.table));
	linked_libgc_clear(&before);
	return is_new &&
	       scratch_write(path, driver->libgc.table->str, driver->libgc.table->len, error) &&
	       run_traced(driver, error);
}

static bool hook_linked_libgc(struct driver *driver, GError **error)
{
	enum { MOST_LINKS = 5 };
	int links = 0;
	bool was_stripped = false;
	driver->compiler.ran_given = true; /* its diagnostics have been shown */
	driver->keeps_symbols = true;
	while (links < MOST_LINKS && link_with_table(driver, error))
		links++;
	if (*error)
		return false;
	if (links == MOST_LINKS || !driver->libgc.is_whole)
		return fail(error, "the symbols of the libgc in %s are optimised or stripped away",
		            output_of(driver->command));
	driver->keeps_symbols = false;
	FOR_EACH_WORD (word, driver->command)
		was_stripped |= strips(word);
	return !was_stripped || run_traced(driver, error);
}

static bool finish_link(struct driver *driver, GError **error)
{
	return !links_runtime(driver->command) || !linked_libgc_is_in(output_of(driver->command)) ||
	       hook_linked_libgc(driver, error);
}

/* The order of the runs */

static bool runs_given_first(struct driver *driver)
{
	g_autofree char *unread = compiler_unread_file(&driver->compiler);
	if (cc_dependencies_redirect(&driver->compiler.command, unread) ||
	    g_getenv("DEPENDENCIES_OUTPUT") || g_getenv("SUNPRO_DEPENDENCIES"))
		return true;
	FOR_EACH_WORD (word, driver->command)
		if (word->role == CC_FIRST_RUN ||
		    (word->role == CC_SOURCE && !is_generated(driver, word)))
			return true;
	return false;
}

static bool is_standard_input(const struct cc_word *word)
{
	return word->language && g_strv_contains(TEXTS("-", "/dev/stdin"), word->text);
}

/* What comes through a pipe can be read only once. */
static bool save_input(struct compiler *compiler, GError **error)
{
	g_autofree char *text = NULL;
	size_t length;
	FOR_EACH_WORD (word, &compiler->command)
		if (is_standard_input(word) && !compiler->input)
			compiler->input = g_build_filename(compiler->scratch, "input", NULL);
	return !compiler->input || (g_file_get_contents("/dev/stdin", &text, &length, error) &&
	                            scratch_write(compiler->input, text, length, error));
}

static bool build(struct driver *driver, GError **error)
{
	struct compiler *compiler = &driver->compiler;
	if (!save_input(compiler, error) ||
	    (runs_given_first(driver) && !compiler_run_given(compiler, error)))
		return false;
	if (compiler->wait_status != 0)
		return true;
	rewrite_sources(driver);
	compiler->wait_status = 0;
	if (!g_hash_table_size(driver->rewritten) && !links_runtime(driver->command) &&
	    !lacks_debug_option(driver))
		return compiler->ran_given || compiler_run_given(compiler, error);
	g_autoptr(GError) complaint = NULL;
	const bool is_built = run_traced(driver, &complaint) ||
	                      (!WIFSIGNALED(compiler->wait_status) && run_without_shapes(driver));
	if (is_built)
		g_clear_error(&complaint);
	if ((is_built && finish_link(driver, &complaint)) || WIFSIGNALED(compiler->wait_status))
		return true;
	if (!compiler_run_given(compiler, error))
		return false;
	warn(driver, "%s; the traced build failed there, so this command ran untouched",
	     complaint->message);
	return true;
}

/* Which commands are traced */

static bool makes_code(const struct cc_command *command)
{
	if (cc_command_last(command, CC_NO_CODE) || strcmp(output_of(command), "/dev/null") == 0)
		return false;
	FOR_EACH_WORD (word, command)
		if (word->role == CC_INPUT || word->role == CC_UNSURE ||
		    (word->language && !g_str_has_suffix(word->language, "-header")))
			return true;
	return false;
}

/* The name of a descriptor may stand anywhere in a word, as in -Wl,--version-script=/dev/fd/63. */
static bool is_stream(const struct cc_word *word)
{
	const char *file = word->value ? word->value : word->text;
	struct stat status;
	return (word->role == CC_OUTPUT && strcmp(file, "-") == 0) ||
	       g_regex_match_simple("/dev/(fd/|stdin$|stdout$)|/proc/\\w+/fd/", file, G_REGEX_RAW,
	                            0) ||
	       (stat(file, &status) == 0 && S_ISFIFO(status.st_mode));
}

static bool is_sure(const struct cc_command *command, const char *scratch, GError **error)
{
	FOR_EACH_WORD (word, command) {
		if (word->role != CC_FIRST_RUN && !is_standard_input(word) && is_stream(word))
			return fail(error, "%s can be %s only once", word->text,
			            word->role == CC_OUTPUT ? "written" : "read");
		if (word->role == CC_UNSURE)
			return fail(error, "with %s, a traced build might make another program",
			            word->text);
	}
	return !strchr(scratch, ',') || fail(error, "the temporary folder has a comma in its name");
}

static void warn_of_other_languages(struct driver *driver)
{
	FOR_EACH_WORD (word, driver->command) {
		if (word->role == CC_SOURCE && is_cxx(driver, word) && driver->what & TRACE_CALLS) {
			warn(driver,
			     "%s is C++, whose functions get no breakpoints; "
			     "-finstrument-functions traces its calls",
			     word->text);
			return;
		}
		if (word->role == CC_FOREIGN && !g_str_has_prefix(word->language, "assembler") &&
		    !g_str_has_suffix(word->language, "-header")) {
			warn(driver, "%s is %s, and only C and C++ source gets notes, so %s",
			     word->text,
			     g_str_has_suffix(word->language, "cpp-output") ? "preprocessed"
			                                                    : word->language,
			     loss(driver));
			return;
		}
	}
}

/* A configure script takes any output of such a command for a refusal of what it tries. */
static bool is_configure_test(const struct cc_command *command)
{
	FOR_EACH_WORD (word, command)
		if (g_str_has_prefix(word->text, "conftest."))
			return true;
	return false;
}

static bool run_command(struct driver *driver, GError **error)
{
	struct compiler *compiler = &driver->compiler;
	g_autoptr(GError) doubt = NULL;
	if (!makes_code(driver->command))
		return compiler_run_given(compiler, error);
	if ((compiler->scratch = scratch_new(&doubt)) &&
	    is_sure(driver->command, compiler->scratch, &doubt)) {
		warn_of_other_languages(driver);
		return build(driver, error);
	}
	warn(driver, "%s; this command ran untouched, so %s", doubt->message, loss(driver));
	return compiler_run_given(compiler, error);
}

bool driver_run(const struct host *host, enum traced what, char *const *program,
                char *const *arguments, struct driver_result *result, GError **error)
{
	*result = (struct driver_result){.diagnostics = g_string_new(NULL),
	                                 .warnings = g_ptr_array_new_with_free_func(g_free)};
	g_autoptr(GHashTable) rewritten = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	struct driver driver = {.host = host,
	                        .what = what & TRACE_OBJECTS ? what | TRACE_SHAPES : what,
	                        .compiler = {.program = program, .arguments = arguments},
	                        .command = &driver.compiler.command,
	                        .result = result,
	                        .rewritten = rewritten};
	cc_command_read(&driver.compiler.command, arguments);
	const bool ran = run_command(&driver, error);
	result->wait_status = driver.compiler.wait_status;
	if (!cc_command_last(driver.command, CC_STAGE) &&
	    cc_command_last(driver.command, CC_NO_RUNTIME) &&
	    !g_str_has_suffix(output_of(driver.command), ".o") &&
	    linked_libgc_is_in(output_of(driver.command)))
		warn(&driver,
		     "with %s, %s cannot load gclife's runtime, so its objects cannot be traced; "
		     "-l:libgc.a links libgc alone statically",
		     cc_command_last(driver.command, CC_NO_RUNTIME)->text,
		     output_of(driver.command));
	if (!ran || result->wait_status != 0 || is_configure_test(driver.command))
		g_ptr_array_set_size(result->warnings, 0);
	linked_libgc_clear(&driver.libgc);
	cc_command_clear(&driver.compiler.command);
	g_free(driver.compiler.input);
	scratch_remove(driver.compiler.scratch);
	return ran;
}

void driver_result_clear(struct driver_result *result)
{
	g_string_free(result->diagnostics, TRUE);
	g_ptr_array_unref(result->warnings);
}
