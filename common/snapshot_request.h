/*
 * Asking a running program for a snapshot, through one word of its memory.
 *
 * The next thread to allocate, or to call GC_gcollect, takes it in a full collection. At any other
 * point the program may hold objects in ways that libgc does not see.
 */
#ifndef GCLIFE_SNAPSHOT_REQUEST_H
#define GCLIFE_SNAPSHOT_REQUEST_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum snapshot_state {
	SNAPSHOT_NONE,
	SNAPSHOT_ASKED,
	/* Still asked, and why the last thread that tried could not. */
	SNAPSHOT_UNREGISTERED,
	SNAPSHOT_DISABLED,
	SNAPSHOT_UNPREPARED_FORK,
	SNAPSHOT_FOREIGN_STACK,

	SNAPSHOT_TAKING,
	SNAPSHOT_WRITTEN,
	SNAPSHOT_FAILED,
};

static inline bool snapshot_is_waiting(uint32_t state)
{
	return state >= SNAPSHOT_ASKED && state < SNAPSHOT_TAKING;
}

/*
 * Gives null once it is written, or else a sentence that tells the user why not. After three
 * seconds it leaves the request waiting; but it waits for a snapshot that has begun, for as long as
 * `goes_on` says, which may be null.
 */
const char *snapshot_request(_Atomic uint32_t *state, bool (*goes_on)(const void *data),
                             const void *data);

#endif
