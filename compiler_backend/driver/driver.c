#include "driver.h"

#include "cc_dependencies.h"
#include "install_paths.h"
#include "linked_libgc.h"
#include "preload.h"
#include "scratch.h"
#include "traceable.h"
#include "traced_command.h"

#include <sys/wait.h>

struct driver {
	const struct host *host;
	struct compiler compiler;
	const struct cc_command *command; /* the compiler's */
	struct traced_command traced;
	struct driver_result *result;
};

/* Warnings */

G_GNUC_PRINTF(2, 3) static void warn(struct driver *driver, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_ptr_array_add(driver->result->warnings, g_strdup_vprintf(format, arguments));
	va_end(arguments);
}

static const char *loss(const struct driver *driver)
{
	return driver->traced.what & TRACE_CALLS
	               ? "its functions will have no breakpoints and its objects no types"
	               : "its objects will have no types";
}

static void warn_of_other_languages(struct driver *driver)
{
	const struct cc_source *source = driver->traced.sources;
	FOR_EACH_WORD (word, driver->command) {
		const struct host *host = word == source->word ? source++->compiled_as : NULL;
		if (host && !host->add_breakpoints && driver->traced.what & TRACE_CALLS) {
			warn(driver,
			     "%s is %s, whose functions get no breakpoints; "
			     "use -finstrument-functions to trace its calls",
			     word->text, host->dialect.title);
			return;
		}
		if (word->role == CC_FOREIGN && !g_str_has_prefix(word->language, "assembler") &&
		    !g_str_has_suffix(word->language, "-header")) {
			warn(driver, "%s is %s, which gclife cannot instrument, so %s", word->text,
			     g_str_has_suffix(word->language, "cpp-output") ? "preprocessed"
			                                                    : word->language,
			     loss(driver));
			return;
		}
	}
}

static void warn_of_static_link(struct driver *driver)
{
	const struct cc_word *option = cc_command_last(driver->command, CC_NO_RUNTIME);
	const char *output = cc_command_output(driver->command);
	if (option && !cc_command_last(driver->command, CC_STAGE) &&
	    !g_str_has_suffix(output, ".o") && linked_libgc_is_in(output))
		warn(driver,
		     "with %s, %s cannot load gclife's runtime, so its objects cannot be traced; "
		     "to link only libgc statically, use -l:libgc.a",
		     option->text, output);
}

/* Warns and returns true if the last run linked a file that cannot load the runtime. */
static bool has_linked_for_elsewhere(struct driver *driver)
{
	if (!traced_command_links_runtime(&driver->traced) || driver->compiler.wait_status != 0)
		return false;
	g_autofree char *path = install_path(INSTALL_LIBRARIES, "libgclife.so.0");
	const struct program_runtime runtime = program_runtime_at(path);
	const struct program_start start = {.file = cc_command_output(driver->command)};
	struct program program;
	program_inspect(&program, &start, &runtime);
	if (program.kind != PROGRAM_OTHER_LIBC && preload_form_for(&program) != PRELOAD_NONE)
		return false;
	warn(driver,
	     "%s %s, so it cannot load gclife's runtime; it is built without the runtime, and "
	     "cannot be traced",
	     start.file, program_obstacle(program.kind));
	return true;
}

/* A configure script takes any warning from its test as a sign that a feature is missing. */
static bool is_configure_test(const struct cc_command *command)
{
	FOR_EACH_WORD (word, command)
		if (g_str_has_prefix(word->text, "conftest."))
			return true;
	return false;
}

/* The order of the runs */

static bool runs_given_first(struct driver *driver)
{
	g_autofree char *unread = compiler_unread_file(&driver->compiler);
	if (cc_dependencies_redirect(&driver->compiler.command, unread) ||
	    g_getenv("DEPENDENCIES_OUTPUT") || g_getenv("SUNPRO_DEPENDENCIES"))
		return true;
	FOR_EACH_SOURCE (source, driver->traced.sources)
		if (!source->is_generated)
			return true;
	return cc_command_last(driver->command, CC_FIRST_RUN);
}

/* Saves a source that comes on standard input, because it is compiled more than once. */
static bool save_input(struct compiler *compiler, GError **error)
{
	g_autofree char *text = NULL;
	size_t length;
	FOR_EACH_WORD (word, &compiler->command)
		if (cc_word_is_standard_input(word) && !compiler->input)
			compiler->input = g_build_filename(compiler->scratch, "input", NULL);
	return !compiler->input || (g_file_get_contents("/dev/stdin", &text, &length, error) &&
	                            scratch_write(compiler->input, text, length, error));
}

static void rewrite_sources(struct driver *driver)
{
	FOR_EACH_SOURCE (source, driver->traced.sources) {
		g_autoptr(GError) error = NULL;
		if (!cc_source_rewrite(source, &driver->compiler, driver->traced.what, &error))
			warn(driver, "%s; %s is compiled without instrumentation, so %s",
			     error->message, source->word->text, loss(driver));
	}
}

/* If the table of shapes does not compile, the objects can still have their types. */
static bool run_without_shapes(struct traced_command *traced)
{
	if (!(traced->what & TRACE_SHAPES) || !cc_sources_have_copy(traced->sources))
		return false;
	traced->what &= ~(unsigned)TRACE_SHAPES;
	FOR_EACH_SOURCE (source, traced->sources) {
		g_autoptr(GError) error = NULL;
		if (source->copy &&
		    !cc_source_rewrite(source, traced->compiler, traced->what, &error))
			return false;
	}
	return traced_command_run(traced, NULL);
}

static bool build(struct driver *driver, GError **error)
{
	struct compiler *compiler = &driver->compiler;
	struct traced_command *traced = &driver->traced;
	if (!save_input(compiler, error) ||
	    (runs_given_first(driver) && !compiler_run_given(compiler, error)))
		return false;
	if (compiler->wait_status != 0 || (compiler->ran_given && has_linked_for_elsewhere(driver)))
		return true;
	rewrite_sources(driver);
	compiler->wait_status = 0;
	if (!traced_command_differs(traced))
		return compiler->ran_given || compiler_run_given(compiler, error);
	g_autoptr(GError) complaint = NULL;
	const bool is_built = traced_command_run(traced, &complaint) ||
	                      (!WIFSIGNALED(compiler->wait_status) && run_without_shapes(traced));
	if (is_built && has_linked_for_elsewhere(driver)) {
		compiler->ran_given = true; /* its diagnostics have been kept */
		return compiler_run_given(compiler, error);
	}
	if (is_built)
		g_clear_error(&complaint);
	if ((is_built && traced_command_finish_link(traced, &complaint)) ||
	    WIFSIGNALED(compiler->wait_status))
		return true;
	if (!compiler_run_given(compiler, error))
		return false;
	if (!has_linked_for_elsewhere(driver))
		warn(driver,
		     "%s; the traced build failed with that error, so this command ran without "
		     "tracing",
		     complaint->message);
	return true;
}

static bool run_command(struct driver *driver, GError **error)
{
	struct compiler *compiler = &driver->compiler;
	g_autoptr(GError) doubt = NULL;
	if (!traceable_makes_code(driver->command))
		return compiler_run_given(compiler, error);
	if ((compiler->scratch = scratch_new(&doubt)) &&
	    traceable_is_sure(driver->command, compiler->scratch, &doubt)) {
		driver->traced.sources = cc_sources_new(driver->command, driver->host);
		warn_of_other_languages(driver);
		return build(driver, error);
	}
	warn(driver, "%s; this command ran without tracing, so %s", doubt->message, loss(driver));
	return compiler_run_given(compiler, error);
}

bool driver_run(const struct host *host, enum traced what, char *const *program,
                char *const *arguments, struct driver_result *result, GError **error)
{
	*result = (struct driver_result){.diagnostics = g_string_new(NULL),
	                                 .warnings = g_ptr_array_new_with_free_func(g_free)};
	struct driver driver = {
	        .host = host,
	        .compiler = {.program = program, .arguments = arguments},
	        .command = &driver.compiler.command,
	        .traced = {.compiler = &driver.compiler,
	                   .what = what & TRACE_OBJECTS ? what | TRACE_SHAPES : what,
	                   .diagnostics = result->diagnostics},
	        .result = result};
	cc_command_read(&driver.compiler.command, arguments);
	const bool ran = run_command(&driver, error);
	result->wait_status = driver.compiler.wait_status;
	warn_of_static_link(&driver);
	if (!ran || result->wait_status != 0 || is_configure_test(driver.command))
		g_ptr_array_set_size(result->warnings, 0);
	cc_sources_free(driver.traced.sources);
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
