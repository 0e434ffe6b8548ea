/* Running the traced program while staying alive to clean up after it. */
#ifndef GCLIFE_CHILD_H
#define GCLIFE_CHILD_H

#include <glib.h>
#include <stdbool.h>

/* From here on, signals wait until child_run() deals with them. */
void child_hold_signals(void);
/* Drops those that are waiting. */
void child_drop_signals(void);
/* The same, and lets new ones through. */
void child_release_signals(void);

/* Whether Ctrl-C or one of its kin is waiting. */
bool child_is_asked_to_stop(void);
/* A descriptor that is readable while one is. */
int child_watch_signals(void);

struct outcome {
	int wait_status;
	bool was_interrupted;
};

/* Runs the command and waits for it. It gets each signal once, whoever that was sent to. */
bool child_run(char **command, char **environment, struct outcome *outcome, GError **error);
/* False if the user would not wait until none remain. */
bool child_await_descendants(bool (*remain)(void *data), void *data, bool was_interrupted);

#endif
