/* The settings that `gclife tune --measure` tries, their measured costs, and the choice among them.
 */
#ifndef GCLIFE_MEASUREMENT_H
#define GCLIFE_MEASUREMENT_H

#include "gc_log.h"
#include "tune.h"

enum { MOST_CONTENDERS = 5 };
enum quantity { QUANTITY_ELAPSED, QUANTITY_PROCESSOR, QUANTITY_MEMORY, QUANTITIES };

/* One setting, and what its runs have shown. */
struct contender {
	struct gc_settings settings;
	struct gc_log log;           /* of one run that was not timed */
	GArray *figures[QUANTITIES]; /* of doubles in rising order: nanoseconds, or resident bytes
	                              */
	char *failure;               /* such as "exited with status 1", or null */
	bool has_other_output;       /* than the usual runs, which all wrote the same */
};

struct measurement {
	const char *program;
	uint64_t most_heap; /* the user's bound, or 0 */
	unsigned rounds;    /* in which every contender that had not failed has run once */
	unsigned count;
	struct contender all[MOST_CONTENDERS]; /* the first has the usual settings */
	GPtrArray *problems, *notes;           /* sentences, as in struct model */
	const struct contender *recommended;   /* may be null */
};

void measurement_start(struct measurement *measurement, const char *program, uint64_t most_heap);
void measurement_clear(struct measurement *measurement);

/* Adds a contender, unless it is there already or there is no room. */
void measurement_add(struct measurement *measurement, struct gc_settings settings);
/*
 * Adds the settings that a replay ranks best. If those are too few, or `tune` is null, it adds some
 * that suit the usual run's log and its peak of `resident` bytes.
 */
void measurement_add_best(struct measurement *measurement, const struct tune *tune,
                          double resident);

void contender_add_run(struct contender *contender, const double figures[QUANTITIES]);
/* Returns the figure at this place in the order of a contender's runs: 0 is the least, 1 the most.
 */
double contender_figure(const struct contender *contender, enum quantity quantity, double place);

/* Sets `recommended`. Call it when all the rounds have been run. */
void measurement_choose(struct measurement *measurement);
/* Whether the contender's collections and heap were exactly those of the usual settings. */
bool measurement_saw_no_effect(const struct measurement *measurement,
                               const struct contender *contender);

/* These are in measurement_views.c. The caller frees the results. */
char *measurement_text(const struct measurement *measurement);
json_t *measurement_json(const struct measurement *measurement);

#endif
