/* Runs the real C compiler, both for the user's command and for the commands derived from it. */
#ifndef GCLIFE_COMPILER_H
#define GCLIFE_COMPILER_H

#include "parse/cc_command.h"

struct compiler {
	char *const *program;   /* the compiler, and any leading arguments */
	char *const *arguments; /* as the user gave them */
	struct cc_command command;
	char *scratch; /* a temporary folder; compiler_run_given() works without it */
	char *input;   /* a file to stand in for standard input, or null */
	bool ran_given;
	int wait_status; /* of the last run */
};

/* Runs the user's command, silently if it has run before. False if it cannot be started. */
bool compiler_run_given(struct compiler *compiler, GError **error);
/*
 * Runs a derived command. If that fails, the error is the compiler's first error message. If it
 * succeeds and the user's command has not run yet, its warnings are appended to `diagnostics`,
 * which may be null. After the user's command has run, it prints nothing and writes no dependency
 * file.
 */
bool compiler_run(struct compiler *compiler, GStrvBuilder *arguments, GString *diagnostics,
                  GError **error);

/* Returns a temporary path for a dependency file that nobody reads. */
char *compiler_unread_file(const struct compiler *compiler);
/* Adds the options that include gclife.h. Add them first, since a forced header may allocate. */
void compiler_add_header(GStrvBuilder *arguments);

#endif
