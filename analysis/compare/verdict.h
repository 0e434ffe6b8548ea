/* What the two halves of `gclife check`, its limits and its baseline, have in common. */
#ifndef GCLIFE_VERDICT_H
#define GCLIFE_VERDICT_H

#include "model/measure.h"
#include "model/model.h"

/* From the best to the worst. */
enum verdict {
	VERDICT_PASSED,
	VERDICT_PEAK_UNKNOWN,
	VERDICT_NO_MEMORY,
	VERDICT_NO_BIRTHS,
	VERDICT_UNASSIGNED,
	VERDICT_NO_OLDER_OBJECTS,
	VERDICT_UNDECIDED,
	VERDICT_REGRESSED,
	VERDICT_OVER
};

/* Returns words such as "bytes alive". */
const char *verdict_words(enum measure measure);
bool verdict_counts_births(enum measure measure);
/* Returns the figure that is judged. Objects older than the recording were not allocated in it. */
double verdict_figure(const struct tally *tally, enum measure measure);
/* Returns why the trace has only a part of a measure's total, or else VERDICT_PASSED. */
enum verdict verdict_of_coverage(const struct model *model, enum measure measure);
/* Begins a line of the output. A pass counts as unknown unless the figures are trusted. */
void verdict_append(GString *text, enum verdict verdict, bool is_trusted);

#endif
