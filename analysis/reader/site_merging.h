/*
 * Adds the sites of a trace to the model. With stacks there may be millions, which cost far more
 * time and memory than the few thousand names that most views show. So under MERGE_TWINS, a site
 * whose stack cannot change its names only becomes another id of its first twin.
 */
#ifndef GCLIFE_SITE_MERGING_H
#define GCLIFE_SITE_MERGING_H

#include "model/model.h"

struct site_outline {
	const struct site_description *description; /* from process_description() */
	struct stack stack;
	uint64_t usual_size;
	bool is_scanned;
};

void site_add_or_merge(struct process *process, uint64_t id, const struct site_outline *outline);

#endif
