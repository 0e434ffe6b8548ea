/* Recommends libgc settings for a recorded program. See gclife-tune(1). */
#ifndef GCLIFE_TUNE_H
#define GCLIFE_TUNE_H

#include "replay.h"

#define TUNE_MEASURE_COMMAND "gclife tune --measure --"

/* A setting must save this share of the run, and this many nanoseconds, to be recommended. */
#define TUNE_LEAST_GAIN 0.03
#define TUNE_LEAST_GAIN_NS 2e6

struct tune_question {
	const struct gc_settings *with; /* may be null */
	uint64_t most_heap;             /* or 0 */
	const struct process *process;  /* null means the one whose collector took longest */
};

struct tune {
	const struct model *model;
	struct demand demand;
	struct tune_question question;
	char *obstacle;                       /* why nothing can be predicted, or null */
	GArray *options;                      /* of struct prediction, by rising heap */
	const struct prediction *recommended; /* one of them, or null */
	bool is_for_memory;                   /* it saves memory, and not time */
	GPtrArray *notes;                     /* sentences that qualify the answer */
	bool needs_measuring;                 /* the last note asks the user to measure */
};

struct tune *tune_new(const struct model *model, struct tune_question question);
void tune_free(struct tune *tune);

/* Returns the largest heap to recommend. `most_heap` is the user's bound, or 0. */
uint64_t tune_bound(uint64_t most_heap, uint64_t observed_heap);
/* Returns the nanoseconds that a run spends on its heap: in collections, and in page faults. */
double tune_cost(const struct gc_costs *costs);

/* These are in tune_views.c. The caller frees the results. */
char *tune_text(const struct tune *tune);
json_t *tune_json(const struct tune *tune);

#endif
