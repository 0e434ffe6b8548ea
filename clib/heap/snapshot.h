/* Snapshots of a running program: when it asks for one, and when a thread of ours does. */
#ifndef GCLIFE_SNAPSHOT_H
#define GCLIFE_SNAPSHOT_H

#include "runtime.h"

/*
 * Has a snapshot written, and gives null; or else a sentence that tells the user why not. For one
 * helper thread, which libgc need not know, and which holds no lock.
 *
 * The next thread to allocate takes it, as part of a full collection. A program that does not
 * allocate is interrupted where it waits, if idle.h finds that safe. This gives up after three
 * seconds, but waits for a snapshot that has begun, however long that takes.
 */
const char *snapshot_request(void);

/* The process that has been asked for one, or 0. */
extern HIDDEN _Atomic int snapshot_asked;
void snapshot_answer(void);

/* Wherever libgc could have collected. Hold no lock. */
static inline void snapshot_if_asked(void)
{
	if (PEEK(snapshot_asked))
		snapshot_answer();
}

#endif
