/* Running the traced program while staying alive to clean up after it. */
#ifndef GCLIFE_CHILD_H
#define GCLIFE_CHILD_H

#include <glib.h>
#include <stdbool.h>

/* From here on, Ctrl-C and its kin wait until child_run() deals with them. */
void child_hold_signals(void);
/* Drops those that are waiting, and lets new ones through. */
void child_release_signals(void);

/*
 * Runs the command and waits for it and its descendants. A signal goes on to the program; once the
 * program has ended, it ends the waiting instead.
 */
bool child_run(char **command, char **environment, int *wait_status, GError **error);

#endif
