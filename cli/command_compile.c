/* gclife cc and the other compiler subcommands, and the wrappers that those compilers call. */
#include "cli.h"
#include "driver/driver.h"
#include "failure.h"
#include "model/model.h"
#include "real_tool.h"

#include <stdio.h>
#include <unistd.h>

#define TRACE_OPTION "--trace"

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

/*
 * Removes the first --trace from the arguments. A later one may be meant for a program that the
 * compiler runs.
 */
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

static int run_c(const struct host *host, GPtrArray *arguments, enum traced what)
{
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) compiler = c_compiler(host->variable, host->command, &error);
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
		return compile_traced(host, what, compiler, (char **)arguments->pdata);
	for (int i = 0; compiler[i]; i++)
		g_ptr_array_insert(arguments, i, g_strdup(compiler[i]));
	return run_instead(arguments->pdata[0], (char **)arguments->pdata, environ);
}

static bool prepare(const struct host *host, struct launch *launch, GError **error)
{
	if (launch->what & TRACE_CALLS && host->instrument && !host->add_breakpoints)
		return fail(error, "%s's functions get no breakpoints; use --trace alone",
		            host->command);
	launch_leave_tools_unrecorded(launch, host);
	return host->prepare(launch, error);
}

static int run_host(const struct host *host, const char *variable, GPtrArray *arguments,
                    enum traced what)
{
	g_autoptr(GError) error = NULL;
	const char *named = g_getenv(variable);
	struct launch launch = {arguments, g_get_environ(), what,
	                        named && *named ? named : host->command, NULL};
	int status;
	if (what && !prepare(host, &launch, &error)) {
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
	return host->prepare ? run_host(host, host->variable, rest, what) : run_c(host, rest, what);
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
	const struct host *host =
	        strchr(name, '+') ? &host_cxx : host_for_command(g_getenv(WRAPPER_ENV_HOST));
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
