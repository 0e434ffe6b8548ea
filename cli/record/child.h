/* Running the traced program while staying alive to clean up after it. */
#ifndef GCLIFE_CHILD_H
#define GCLIFE_CHILD_H

#include <glib.h>
#include <stdbool.h>

/* From here on, Ctrl-C and its kin wait until child_run() deals with them. */
void child_hold_signals(void);
/* Drops those that are waiting. */
void child_drop_signals(void);
/* The same, and lets new ones through. */
void child_release_signals(void);

/* Whether one of them is waiting. */
bool child_is_asked_to_stop(void);
/* A descriptor that is readable while one is. */
int child_watch_signals(void);

/*
 * Runs the command and waits for it and its descendants. A signal goes on to the program; once the
 * program has ended, it ends the waiting instead.
 */
bool child_run(char **command, char **environment, int *wait_status, GError **error);

#endif
