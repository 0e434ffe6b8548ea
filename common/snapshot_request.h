/*
 * Asks a running program for a heap snapshot, through one word of its memory.
 *
 * The next thread that allocates or calls GC_gcollect has a copy of the process take the snapshot.
 * At any other point the program may hold objects where libgc cannot see them.
 */
#ifndef GCLIFE_SNAPSHOT_REQUEST_H
#define GCLIFE_SNAPSHOT_REQUEST_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum snapshot_state {
	SNAPSHOT_NONE,
	SNAPSHOT_ASKED,
	/* The request still stands. These say why the last thread that tried could not serve it. */
	SNAPSHOT_UNREGISTERED,
	SNAPSHOT_NO_COPY,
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

enum { SNAPSHOT_PATIENCE_MS = 3000 };

/*
 * Returns null once the snapshot is written, or else a sentence that tells the user why it was not.
 * It returns if no thread begins within `patience_ms`. If that is the full SNAPSHOT_PATIENCE_MS,
 * the request to an idle program then still stands. Once a thread has begun, it waits for as long
 * as `goes_on` says that the program is running. `goes_on` may be null.
 */
const char *snapshot_request(_Atomic uint32_t *state, int patience_ms,
                             bool (*goes_on)(const void *data), const void *data);

#endif
