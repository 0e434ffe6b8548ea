/* Recommends libgc settings for a recorded program. See gclife-tune(1). */
#ifndef GCLIFE_TUNE_H
#define GCLIFE_TUNE_H

#include "replay.h"

#include <jansson.h>

#define TUNE_INITIAL_HEAP "GC_INITIAL_HEAP_SIZE"
#define TUNE_DIVISOR "GC_FREE_SPACE_DIVISOR"
#define TUNE_MAXIMUM_HEAP "GC_MAXIMUM_HEAP_SIZE"

struct tune_option {
	struct gc_settings settings; /* those that differ from the observed ones */
	struct gc_outcome outcome;
};

struct tune_question {
	const struct gc_settings *with; /* may be null */
	uint64_t most_heap;             /* or 0 */
	const struct process *process;  /* null means the one whose collector took longest */
};

struct tune {
	const struct model *model;
	struct replay replay;
	struct tune_question question;
	char *obstacle;                        /* why nothing can be predicted, or null */
	GArray *options;                       /* by rising heap */
	const struct tune_option *recommended; /* one of them, or null */
};

struct tune *tune_new(const struct model *model, struct tune_question question);
void tune_free(struct tune *tune);

/* These are in tune_views.c. The caller frees the results. */

/* Returns a line such as `GC_INITIAL_HEAP_SIZE=32M GC_FREE_SPACE_DIVISOR=2`. */
char *tune_environment(struct gc_settings settings);
char *tune_text(const struct tune *tune);
json_t *tune_json(const struct tune *tune);

#endif
