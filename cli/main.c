/* Picks the subcommand, or the wrapper that the program's name stands for. */
#include "cli.h"
#include "glimpser.h"
#include "recorder/metadata.h"
#include "recorder/names/trace_pass.h"
#include "recorder/outside/holder.h"

#include <locale.h>
#include <stdio.h>
#include <unistd.h>

static const struct command {
	const char *name, *summary;
	int (*run)(char **arguments);
} commands[] = {
        {"snapshot", "read the heap of any running process or core file", command_snapshot},
        {"record", "run a program and record the birth and death of its objects", command_record},
        {"attach", "record a running program for a while", command_attach},
        {"dump", "save a flight recorder's buffer as a trace", command_dump},
        {"top", "watch a running program's types, rates and pauses", command_top},
        {"report", "show what was allocated, where, and how long it lived", command_report},
        {"calls", "show which functions ran, how often and for how long", command_calls},
        {"ctl", "change and read the breakpoints of a running program", command_ctl},
        {"holders", "show which variables hold most of the heap", command_holders},
        {"why", "show what keeps objects alive", command_why},
        {"tune", "predict or measure what other settings of libgc would cost", command_tune},
        {"diff", "compare two traces", command_diff},
        {"check", "check a trace against limits, as a gate in CI", command_check},
        {"export", "write a page with charts, or a file for another tool", command_export},
};

static char *help(void)
{
	GString *text = g_string_new(
	        "Usage: gclife COMMAND [ARGUMENT...]\n\n"
	        "Traces the lifetimes of objects in programs that use the Boehm collector.\n\n"
	        "Build, with --trace among the compiler's arguments:\n");
	for (const struct host *const *host = hosts; *host; host++)
		g_string_append_printf(text, "  %-8s %s\n", (*host)->command, (*host)->summary);
	g_string_append(text, "\nRecord and read:\n");
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
		g_string_append_printf(text, "  %-8s %s\n", commands[i].name, commands[i].summary);
	g_string_append(text,
	                "\nOptions:\n  --help     show this\n  --version  show the release\n\n"
	                "Each command has a manual page, such as 'man gclife-record'.\n");
	return g_string_free(text, FALSE);
}

static int run(char **arguments)
{
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
		if (g_strcmp0(arguments[0], commands[i].name) == 0)
			return commands[i].run(arguments);
	const struct host *host = host_for_command(arguments[0]);
	if (host)
		return command_compile(host, arguments);
	g_autofree char *text = help();
	if (!arguments[0]) {
		fit_text_to(STDERR_FILENO);
		print_fitted(text, stderr);
		return EXIT_USAGE;
	}
	if (g_strv_contains(TEXTS("--help", "-h", "help"), arguments[0]))
		return print_result(text);
	if (strcmp(arguments[0], "--version") == 0)
		return print_result("gclife " PACKAGE_VERSION "\n");
	say("'%s' is not a command; see 'gclife --help'", arguments[0]);
	return EXIT_USAGE;
}

int main(int count, char **arguments)
{
	if (count < 1)
		return EXIT_USAGE;
	(void)setlocale(LC_CTYPE, "");
	fit_text_to(STDOUT_FILENO);
	const char *name = basename(arguments[0]);
	if (g_strv_contains(TEXTS(WRAPPER_CC, WRAPPER_GCC, WRAPPER_CLANG, WRAPPER_PREFIX "c++",
	                          WRAPPER_PREFIX "g++", WRAPPER_PREFIX "clang++"),
	                    name))
		return command_cc_wrapper(name + strlen(WRAPPER_PREFIX), arguments + 1);
	if (g_regex_match_simple("^" WRAPPER_PREFIX "(gcc|llvm)-(ar|ranlib)$", name, G_REGEX_RAW,
	                         0))
		return command_archiver_wrapper(name + strlen(WRAPPER_PREFIX), arguments + 1);
	if (strcmp(name, basename(WRAPPER_NIM)) == 0)
		return command_nim_wrapper(arguments + 1);
	if (strcmp(name, GLIMPSER_PROGRAM) == 0)
		return glimpser_program(arguments + 1);
	if (strcmp(name, HOLDER_PROGRAM) == 0)
		return holder_program(arguments[1]);
	if (strcmp(name, TRACE_PASS_PROGRAM) == 0)
		return trace_pass_program(arguments + 1);
	if (strcmp(name, METADATA_PROGRAM) == 0)
		return metadata_program();
	return run(arguments + 1);
}
