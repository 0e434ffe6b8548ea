/* gclife cc, nim, nitc and stalin, and gclife as the C compiler that those hosts call. */
#include "cli.h"
#include "driver.h"
#include "failure.h"
#include "layout.h"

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
	int status = ran ? exit_status_of(result.wait_status) : exit_status_of_spawn(error);
	driver_result_clear(&result);
	return status;
}

int command_wrapper(const char *name, char **arguments)
{
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) compiler = c_compiler(NULL, name, &error);
	const struct host *host = host_for_command(g_getenv(WRAPPER_ENV_HOST));
	const char *number = g_getenv(WRAPPER_ENV_TRACE);
	const enum traced what = number ? (enum traced)g_ascii_digit_value(*number) : TRACE_OBJECTS;
	return compiler ? compile_traced(host ? host : &host_c, what, compiler, arguments)
	                : refuse(error);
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

static bool prepare(const struct host *host, struct launch *launch, GError **error)
{
	g_autofree char *wrappers = layout_path(LAYOUT_WRAPPERS, NULL);
	g_autofree char *path = g_strjoin(":", wrappers, g_getenv("PATH"), NULL);
	launch_set(launch, "PATH", path);
	launch_set(launch, WRAPPER_ENV_HOST, host->command);
	launch_set(launch, WRAPPER_ENV_TRACE, (char[]){(char)('0' + launch->what), '\0'});
	return host->prepare(launch, error);
}

static int run_host(const struct host *host, GPtrArray *arguments, enum traced what)
{
	g_autoptr(GError) error = NULL;
	const char *named = g_getenv(host->variable);
	const char *program = named && *named ? named : host->command;
	struct launch launch = {arguments, g_get_environ(), what};
	int status;
	if (what && !prepare(host, &launch, &error)) {
		status = refuse(error);
	} else {
		launch_insert(&launch, TEXTS(program));
		g_ptr_array_add(arguments, NULL);
		status = run_instead(program, (char **)arguments->pdata, launch.environment);
		say("install it, or name it in $%s", host->variable);
	}
	g_strfreev(launch.environment);
	return status;
}

int command_compile(const struct host *host, char **arguments)
{
	g_autoptr(GPtrArray) rest = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GError) error = NULL;
	enum traced what = 0;
	while (*++arguments)
		g_ptr_array_add(rest, g_strdup(*arguments));
	if (!take_trace_option(rest, &what, &error))
		return refuse(error);
	return host->prepare ? run_host(host, rest, what) : run_c(rest, what);
}
