/*
 * Whether a collection that the program did not ask for could harm it. A program that never
 * collects at some point need not be ready for a collection there.
 */
#ifndef GCLIFE_HAZARD_H
#define GCLIFE_HAZARD_H

#include "libgc.h"

enum hazard {
	HAZARD_NONE,
	HAZARD_UNPREPARED_FORK, /* libgc would signal threads that only the parent has */
	HAZARD_DISABLED,
	HAZARD_UNREGISTERED,  /* libgc does not know this thread */
	HAZARD_FOREIGN_STACK, /* nor the stack that the thread is on */
};

/* For a collection by this thread, here and now. Hold no lock. */
enum hazard hazard_here(void);
/* The same for one at a point that the program has not chosen, which it may have ruled out too. */
enum hazard hazard_of_unasked(void);
bool hazard_is_unprepared_fork(void);

/* For each handler that is registered to run in the child of a fork. */
void hazard_note_fork_handler(const void *handler);
/* In a child. `ran_handlers` is false after _Fork() or clone(). */
void hazard_forked(bool ran_handlers);
/* When the program has told libgc of the fork itself. */
void hazard_note_fork_handled(void);

#endif
