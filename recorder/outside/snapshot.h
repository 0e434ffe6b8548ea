/*
 * Takes a snapshot of libgc's heap from outside the process, and writes it as a trace. It needs no
 * symbols, and loads nothing into the process. See gclife-snapshot(1).
 */
#ifndef GCLIFE_OUTSIDE_SNAPSHOT_H
#define GCLIFE_OUTSIDE_SNAPSHOT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Each snapshot is a CTF trace of its own, below this subfolder of the user's trace. */
#define SNAPSHOTS_FOLDER "snapshots"

struct snapshot_order {
	pid_t pid;              /* of a running process; or else 0 */
	const char *core;       /* the path of a core file; or else null */
	const char *executable; /* that the core file came from; may be null */
	const char *folder;     /* the user's trace, which must exist */
	bool joins;             /* the trace is a recording of the process */
	bool has_values;        /* the trace gets the contents of some objects */
	/* The objects that the runtime tracks are given by their ids, from `first_id` on. */
	bool knows_tracked;
	uint64_t first_id;
	/* The other objects get no types and are not counted, as in the runtime's own snapshots. */
	bool omits_untracked;
};

struct snapshot_result {
	/* When a tracked object was last born, on CLOCK_MONOTONIC and in nanoseconds; or 0. */
	uint64_t latest_birth;
};

/* `result` may be null. If this fails, it leaves nothing in the folder. */
bool snapshot_take(const struct snapshot_order *order, struct snapshot_result *result,
                   GError **error);

#endif
