/* What the subcommands print, and the statuses with which they exit. */
#ifndef GCLIFE_MESSAGES_H
#define GCLIFE_MESSAGES_H

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

enum { EXIT_USAGE = 2, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNALLED = 128 };

/*
 * Makes the text that is formatted from now on fit the terminal at this descriptor, or suit a pipe
 * if there is none. main() calls this for standard output.
 */
void fit_text_to(int descriptor);

/*
 * Prints one message on standard error, after "gclife: ". Names in a message can come from
 * anywhere, so control characters are spelt out, and never reach the terminal.
 */
G_GNUC_PRINTF(1, 2) void say(const char *format, ...);
/* Prints the error, and returns EXIT_USAGE. */
int refuse(const GError *error);
/*
 * Prints text or JSON on standard output, and returns the exit status, as finish_output() does.
 * Text is fitted to the terminal.
 */
int print_result(const char *text);
/* Prints text that is fitted to the terminal of fit_text_to(). Returns false if that fails. */
bool print_fitted(const char *text, FILE *stream);
/* Flushes standard output. Returns EXIT_USAGE if any write failed, as on a full disk. */
int finish_output(bool is_written);
/* Converts a status from wait() to an exit status, as a shell does. */
int exit_status_of(int wait_status);
/* Prints why a program could not be started, and returns the status that a shell would. */
int exit_status_of_spawn(const GError *error);

#endif
