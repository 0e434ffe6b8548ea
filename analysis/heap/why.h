/*
 * Explains why objects are alive, by their paths from the roots in a snapshot. See gclife-why(1).
 */
#ifndef GCLIFE_WHY_H
#define GCLIFE_WHY_H

#include "symbols/symbols.h"

#include <jansson.h>

struct why_choice {
	enum {
		SNAPSHOT_BEST,
		SNAPSHOT_NUMBERED,
		SNAPSHOT_PEAK,
		SNAPSHOT_EXIT,
		SNAPSHOT_FIRST, /* in time */
		SNAPSHOT_LAST,
	} which;
	unsigned snapshot;             /* its number in each process, from 1 */
	const struct process *process; /* null means all processes */
	/*
	 * If `type` is null, SNAPSHOT_BEST is the snapshot with most of this type, a name from
	 * model_text().
	 */
	const char *favoured;
	const struct snapshot *only; /* of `process`; if it is set, `which` is ignored */
	bool needs_no_retained;
	bool shows_values; /* it is then an error if the snapshots have none */
	int pid;           /* 0 means all processes */
	/*
	 * The only type that will be asked about, or null. It may also be a site, or a type that
	 * only a pointer's declaration gives. It is an error if the trace has no such type.
	 */
	const char *type;

	/* These are for the holders; see holders.h. */
	unsigned depth;
	const char *holder; /* the only root, type or field to show, or null */
	bool needs_no_paths;
};

/*
 * The model must have been read with `interests.heap`, and may get more notes. `choice` may be
 * null, and `symbols` must outlast the result. If there is no snapshot, this returns null with an
 * error that says how to get one.
 */
struct why *why_new(struct model *model, const struct why_choice *choice, struct symbols *symbols,
                    GError **error);
void why_free(struct why *why);

/*
 * These format the paths to `type`, a name from `gclife report --by type`. Null means the choice's
 * type, or else every type. Paths beyond `most_paths` are only summed. For every type, the holders
 * come first.
 */
json_t *why_json_value(const struct why *why, const char *type, unsigned most_paths);
char *why_text(const struct why *why, const char *type, unsigned most_paths);

#endif
