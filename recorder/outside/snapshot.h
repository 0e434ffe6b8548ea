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

struct snapshot_order {
	pid_t pid;              /* of a running process; or else 0 */
	const char *core;       /* the path of a core file; or else null */
	const char *executable; /* that the core file came from; may be null */
	const char *folder;     /* an existing one, in which the trace gets a new subfolder */
	gboolean has_values;    /* the trace gets the contents of some objects */
};

/* If it fails, it leaves nothing in the folder. */
bool snapshot_take(const struct snapshot_order *order, GError **error);

#endif
