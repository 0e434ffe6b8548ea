/*
 * Decides whether a collection that the program did not ask for could harm it. A program need not
 * be ready for a collection at a point where it never collects.
 */
#ifndef GCLIFE_HAZARD_H
#define GCLIFE_HAZARD_H

#include "libgc.h"

enum hazard {
	HAZARD_NONE,
	HAZARD_UNPREPARED_FORK, /* libgc would signal threads that only the parent has */
	HAZARD_DISABLED,
	HAZARD_UNREGISTERED,  /* libgc does not know this thread */
	HAZARD_FOREIGN_STACK, /* libgc does not know the stack that the thread is on */
};

/* Returns the hazard of a collection by the calling thread, now. Call it with no lock held. */
enum hazard hazard_here(void);
/* Like hazard_here(), but also respects a program that has turned automatic collections off. */
enum hazard hazard_of_unasked(void);
/* Like hazard_here(), but for a copy of the process, which may mark while collection is off. */
enum hazard hazard_of_marking(void);
bool hazard_is_unprepared_fork(void);

/* Call this for each handler that is registered to run in the child of a fork. */
void hazard_note_fork_handler(const void *handler);
/* Call this in the child of a fork. `ran_handlers` is false after _Fork() or clone(). */
void hazard_forked(bool ran_handlers);
/* Call this when the program has itself told libgc of the fork, with GC_atfork_child(). */
void hazard_note_fork_handled(void);

#endif
