/* libgc's one collection hook, shared with the program: the timing of pauses and the mark check. */
#ifndef GCLIFE_COLLECTION_H
#define GCLIFE_COLLECTION_H

#include "provider.h"

/*
 * If it is set, it is called at the end of each of the program's own collections: under libgc's
 * lock, with the world running, and outside the records lock.
 */
extern HIDDEN void (*_Atomic collection_listener)(const struct collection *);

/* These need the control lock. Calling either twice is like calling it once. */
void collection_hook(void);
void collection_unhook(void);

/* Whether a collection went by unseen, because our hook was replaced behind our back. */
bool collection_missed_any(void);

/*
 * Runs a collection that the program does not hear of. `marked` is called when the marks show what
 * is reachable, under libgc's lock. False if that failed.
 */
bool collection_run_unseen(void (*marked)(void), struct collection *result);
/* Lets the program collect again after that, and hear of it. */
void collection_resume(void);

/*
 * The same for a program that goes on, and is at a point where it expects no collection. Every
 * object is marked again, so none is reclaimed or finalized, and no weak link is cleared.
 */
void collection_run_harmless(void *unused);
/* Null, or a sentence that says why it would not be harmless. */
const char *collection_obstacle_to_harmless(void);

#endif
