/*
 * Runs the traced program as a child. The recorder must outlive the program to finish the trace, so
 * it blocks the signals that would end it, and forwards them to the program.
 */
#ifndef GCLIFE_CHILD_H
#define GCLIFE_CHILD_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>

/* Blocks all signals except those of job control. Call it before any thread is started. */
void child_hold_signals(void);
/* Discards the signals that are pending. */
void child_drop_signals(void);
/* Discards the pending signals, and restores the original signal mask. */
void child_release_signals(void);

/* Whether a signal that asks us to stop, such as SIGINT or SIGTERM, is pending. */
bool child_is_asked_to_stop(void);
/* Returns a descriptor that is readable while such a signal is pending. */
int child_watch_signals(void);

struct outcome {
	int wait_status;
	bool was_interrupted;
	uint64_t elapsed_ns; /* 0 if the program was never started */
	struct rusage usage; /* of the program, and of the descendants that it waited for */
};

/*
 * Runs the command and waits for it. The program receives each signal once, whether that was sent
 * to gclife or to the whole process group.
 */
bool child_run(char **command, char **environment, struct outcome *outcome, GError **error);
/* The same, with these three descriptors as the program's standard input, output and error. */
bool child_run_on(char **command, char **environment, const int *streams, struct outcome *outcome,
                  GError **error);
/* Waits until `remain` returns false. Returns false if the user interrupts the wait. */
bool child_await_descendants(bool (*remain)(void *data), void *data, bool was_interrupted);

#endif
