/* Runs the real C compiler, for the user's command and for gclife's own that follow from it. */
#ifndef GCLIFE_COMPILER_H
#define GCLIFE_COMPILER_H

#include "parse/cc_command.h"

struct compiler {
	char *const *program;   /* perhaps with first arguments */
	char *const *arguments; /* as the user gave them */
	struct cc_command command;
	char *scratch; /* a temporary folder; only compiler_run_given() can do without */
	char *input;   /* a file to stand in for standard input, or null */
	bool ran_given;
	int wait_status; /* of the last run */
};

/* The user's command. A second run is silent. False if the compiler cannot be started. */
bool compiler_run_given(struct compiler *compiler, GError **error);
/*
 * Fails with the compiler's first complaint, which names a file and a line. Once the user's command
 * has run, this prints nothing and writes no dependency file; until then, it adds the diagnostics
 * of a run that succeeds to `diagnostics`, which may be null.
 */
bool compiler_run(struct compiler *compiler, GStrvBuilder *arguments, GString *diagnostics,
                  GError **error);

/* A file in the scratch folder for dependencies that nobody reads. */
char *compiler_unread_file(const struct compiler *compiler);
/* The options that declare the notes. They go first, since a forced header may allocate. */
void compiler_add_header(GStrvBuilder *arguments);

#endif
