/*
 * Runs a program again and again with the same standard input, and keeps its output from the user.
 * The caller must have called child_hold_signals().
 */
#ifndef GCLIFE_CAPTURED_RUN_H
#define GCLIFE_CAPTURED_RUN_H

#include "child.h"

/*
 * Our own standard input, as each run gets it. A file is wound back. A pipe is copied to a file as
 * far as any run reads it, so a pipe that never ends does no harm. In place of a terminal, the
 * program gets empty input.
 */
struct repeated_input {
	enum { INPUT_NONE, INPUT_FILE, INPUT_STREAM } kind;
	off_t start; /* of an INPUT_FILE */
	int copy;    /* of an INPUT_STREAM, or -1 */
	off_t copied;
	bool has_ended;
};

struct captured_run {
	struct outcome outcome;
	char *output_digest;  /* of all that it wrote to standard output */
	GString *last_errors; /* the end of what it wrote to standard error */
};

/* `folder` is a private one, for the copy of a pipe. */
bool repeated_input_open(struct repeated_input *input, const char *folder, GError **error);
void repeated_input_close(struct repeated_input *input);

/* Fails only if the program could not be run. Call captured_run_clear() in either case. */
bool captured_run(struct captured_run *run, char **command, char **environment,
                  struct repeated_input *input, GError **error);
void captured_run_clear(struct captured_run *run);

#endif
