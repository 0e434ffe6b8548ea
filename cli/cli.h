/* The subcommands, and what they share. Only this folder prints or exits. */
#ifndef GCLIFE_CLI_H
#define GCLIFE_CLI_H

#include "hosts/host.h"
#include "report/report.h"

enum { EXIT_USAGE = 2, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNALLED = 128 };

/* Each gets the arguments from its own name on, and gives the exit status. */
int command_compile(const struct host *host, char **arguments);
int command_record(char **arguments);
int command_attach(char **arguments);
int command_dump(char **arguments);
int command_top(char **arguments);
int command_report(char **arguments);
int command_calls(char **arguments);
int command_ctl(char **arguments);
int command_why(char **arguments);
int command_tune(char **arguments);
int command_diff(char **arguments);
int command_check(char **arguments);
int command_export(char **arguments);
/* gclife under another name, gclife-NAME or nim. These get the arguments after that. */
int command_cc_wrapper(const char *name, char **arguments);
int command_archiver_wrapper(const char *name, char **arguments);
int command_nim_wrapper(char **arguments);

/* Prints "gclife: …" on standard error. */
G_GNUC_PRINTF(1, 2) void say(const char *format, ...);
/* Says the error, and gives EXIT_USAGE. */
int refuse(const GError *error);
/* Prints on standard output, and gives the exit status: a full disk is no success. */
int print_result(const char *text);
/* The same, after the caller has printed. */
int finish_output(bool is_written);
/* As a shell would give it. */
int exit_status_of(int wait_status);
int exit_status_of_spawn(const GError *error);

struct usage {
	const char *parameters, *summary;
	const GOptionEntry *options;
	bool ends_at_first_operand;
};

/* The operands, or null. Exits after --help. */
GStrv parse_options(char **arguments, const struct usage *usage, GError **error);

/* Lifts the soft limit on open files: there is one for each host, processor and channel. */
void allow_many_files(void);

/* Reads traces, with a progress bar if that takes a while and a terminal is watching. */
struct model *read_traces(char *const *folders, const struct interests *interests, GError **error);

#endif
