/* gclife cc and the other compilers, and gclife as a tool that those or a build system call. */
#include "cli.h"
#include "driver.h"
#include "executable.h"
#include "failure.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#define TRACE_OPTION "--trace"

static int run_instead(const char *program, char **arguments, char **environment)
{
	execvpe(program, arguments, environment);
	int error = errno;
	say("cannot run %s: %s", program, g_strerror(error));
	return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

/* $CC is gclife itself when make or configure calls it. */
static GStrv c_compiler(const char *variable, const char *otherwise, GError **error)
{
	const char *command = g_getenv(WRAPPER_ENV_CC);
	if ((!command || !*command) && variable)
		command = g_getenv(variable);
	if (!command || !*command ||
	    g_regex_match_simple("(^|[/ ])gclife(-\\w+)?['\"]?( |$)", command, G_REGEX_RAW, 0))
		command = otherwise;
	GStrv words = NULL;
	if (g_file_test(command, G_FILE_TEST_IS_REGULAR) && strchr(command, '/'))
		return g_strdupv((char *[]){(char *)command, NULL});
	return g_shell_parse_argv(command, NULL, &words, error) ? words : NULL;
}

static int compile_traced(const struct host *host, enum traced what, GStrv compiler,
                          char **arguments)
{
	g_autoptr(GError) error = NULL;
	struct driver_result result;
	bool ran = driver_run(host, what, compiler, arguments, &result, &error);
	(void)fputs(result.diagnostics->str, stderr);
	FOR_EACH (const char, warning, result.warnings)
		say("warning: %s", warning);
	if (result.linked && executable_inspect(result.linked) == EXECUTABLE_OWN_LIBGC)
		say("warning: libgc is linked statically into %s, so its objects cannot be traced; "
		    "link with libgc.so",
		    result.linked);
	int status = ran ? exit_status_of(result.wait_status) : exit_status_of_spawn(error);
	driver_result_clear(&result);
	return status;
}

static bool read_what(const char *option, enum traced *what, GError **error)
{
	g_auto(GStrv) words =
	        g_strsplit(strchr(option, '=') ? strchr(option, '=') + 1 : "objects", ",", 0);
	char **word = words;
	for (; *word && g_strv_contains(TEXTS("objects", "calls"), *word); word++)
		*what |= strcmp(*word, "calls") == 0 ? TRACE_CALLS : TRACE_OBJECTS;
	return (word > words && !*word) ||
	       fail(error, "%s: choose objects, calls, or objects,calls", option);
}

/* Takes the option out. Only the first is ours: a later one may be for a program that is run. */
static bool take_trace_option(GPtrArray *arguments, enum traced *what, GError **error)
{
	for (unsigned i = 0; i < arguments->len; i++) {
		const char *argument = arguments->pdata[i];
		if (strcmp(argument, TRACE_OPTION) != 0 &&
		    !g_str_has_prefix(argument, TRACE_OPTION "="))
			continue;
		if (!read_what(argument, what, error))
			return false;
		g_ptr_array_remove_index(arguments, i);

		break;
	}
	return true;
}

static int run_c(GPtrArray *arguments, enum traced what)
{
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) compiler = c_compiler("CC", "cc", &error);
	if (!compiler)
		return refuse(error);
	/* A build may have the option both in CC and in CFLAGS. */
	for (enum traced more = what; more; what |= more) {
		more = 0;
		if (!take_trace_option(arguments, &more, &error))
			return refuse(error);
	}
	g_ptr_array_add(arguments, NULL);
	if (what)
		return compile_traced(&host_c, what, compiler, (char **)arguments->pdata);
	for (int i = 0; compiler[i]; i++)
		g_ptr_array_insert(arguments, i, g_strdup(compiler[i]));
	return run_instead(arguments->pdata[0], (char **)arguments->pdata, environ);
}

static int run_host(const struct host *host, const char *variable, GPtrArray *arguments,
                    enum traced what)
{
	g_autoptr(GError) error = NULL;
	const char *named = g_getenv(variable);
	struct launch launch = {arguments, g_get_environ(), what,
	                        named && *named ? named : host->command, NULL};
	int status;
	if (what && !host->prepare(&launch, &error)) {
		status = refuse(error);
	} else {
		if (launch.warning)
			say("warning: %s", launch.warning);
		launch_insert(&launch, TEXTS(launch.program));
		g_ptr_array_add(arguments, NULL);
		status = run_instead(launch.program, (char **)arguments->pdata, launch.environment);
		say("install it, or name it in $%s", host->variable);
	}
	g_strfreev(launch.environment);
	g_free(launch.warning);
	return status;
}

static GPtrArray *copy_of(char **arguments)
{
	GPtrArray *copy = g_ptr_array_new_with_free_func(g_free);
	for (; *arguments; arguments++)
		g_ptr_array_add(copy, g_strdup(*arguments));
	return copy;
}

int command_compile(const struct host *host, char **arguments)
{
	g_autoptr(GPtrArray) rest = copy_of(arguments + 1);
	g_autoptr(GError) error = NULL;
	enum traced what = 0;
	if (!take_trace_option(rest, &what, &error))
		return refuse(error);
	return host->prepare ? run_host(host, host->variable, rest, what) : run_c(rest, what);
}

static enum traced what_wrappers_trace(void)
{
	const char *number = g_getenv(WRAPPER_ENV_TRACE);
	return number ? (enum traced)g_ascii_digit_value(*number) : TRACE_OBJECTS;
}

int command_cc_wrapper(const char *name, char **arguments)
{
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) compiler = c_compiler(NULL, name, &error);
	const struct host *host = host_for_command(g_getenv(WRAPPER_ENV_HOST));
	return compiler ? compile_traced(host ? host : &host_c, what_wrappers_trace(), compiler,
	                                 arguments)
	                : refuse(error);
}

int command_nim_wrapper(char **arguments)
{
	g_autoptr(GPtrArray) rest = copy_of(arguments);
	if (g_getenv(WRAPPER_ENV_NIM))
		return run_host(host_for_command("nim"), WRAPPER_ENV_NIM, rest,
		                what_wrappers_trace());
	say("this program is only for 'gclife nimble' to call");
	return EXIT_USAGE;
}

/* The compiler's answer to an option such as -print-prog-name=ar, or null. */
static char *ask(char **compiler, const char *question, GError **error)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_strv_builder_addv(builder, (const char **)compiler);
	g_strv_builder_add(builder, question);
	g_auto(GStrv) command = g_strv_builder_end(builder);
	char *answer = NULL;
	return g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &answer, NULL,
	                    NULL, error)
	               ? g_strchomp(answer)
	               : NULL;
}

/* Objects for link-time optimisation can be read only with the tools of their own compiler. */
int command_archiver_wrapper(const char *name, char **arguments)
{
	g_autoptr(GError) error = NULL;
	const bool is_gcc = g_str_has_prefix(name, "gcc-");
	g_auto(GStrv) compiler = c_compiler(NULL, is_gcc ? "gcc" : "clang", &error);
	g_autofree char *question =
	        g_strconcat("-print-prog-name=", is_gcc ? name + strlen("gcc-") : name, NULL);
	g_autofree char *tool = compiler ? ask(compiler, question, &error) : NULL;
	g_autofree char *plugin =
	        tool && is_gcc ? ask(compiler, "-print-file-name=liblto_plugin.so", &error) : NULL;
	if (error)
		return refuse(error);
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_strv_builder_add(builder, tool);
	if (plugin)
		g_strv_builder_add_many(builder, "--plugin", plugin, NULL);
	/* After --plugin, ar takes its letters only with a hyphen. */
	g_autofree char *letters =
	        plugin && g_str_has_suffix(name, "-ar") && *arguments && !strchr("-@", **arguments)
	                ? g_strconcat("-", *arguments++, NULL)
	                : NULL;
	if (letters)
		g_strv_builder_add(builder, letters);
	g_strv_builder_addv(builder, (const char **)arguments);
	g_auto(GStrv) command = g_strv_builder_end(builder);
	return run_instead(tool, command, environ);
}
