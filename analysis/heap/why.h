/* Why the objects of a snapshot are alive: their paths from the roots. gclife-why(1) explains them.
 */
#ifndef GCLIFE_WHY_H
#define GCLIFE_WHY_H

#include "symbols/symbols.h"

#include <jansson.h>

struct why_choice {
	enum { SNAPSHOT_BEST, SNAPSHOT_NUMBERED, SNAPSHOT_PEAK, SNAPSHOT_EXIT } which;
	unsigned snapshot;             /* its number in each process, from 1 */
	const struct process *process; /* null is all */
	const char *favoured; /* the best snapshot has most of this, the model's text; see `type` */
	bool needs_no_retained;
	int pid; /* 0 is all */
	/*
	 * Null, or the only type that will be asked about. It may then also be a site, or a type
	 * that only a pointer's declaration gives; and it is an error if the trace knows no such
	 * type.
	 */
	const char *type;
};

/*
 * The model must have been read with `interests.heap`, and may get more notes. `choice` may be
 * null. Null if there is no snapshot; the error then says how to get one. The symbols must outlast
 * it.
 */
struct why *why_new(struct model *model, const struct why_choice *choice, struct symbols *symbols,
                    GError **error);
void why_free(struct why *why);

/*
 * The views. `type` is a name of `gclife report --by type`; null is that of the choice, or else
 * every type. Paths beyond `most_paths` are only summed.
 */
json_t *why_json_value(const struct why *why, const char *type, unsigned most_paths);
char *why_text(const struct why *why, const char *type, unsigned most_paths);

#endif
