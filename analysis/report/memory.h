/*
 * Shows resident memory in its parts. Processes share pages, so their figures are never added up.
 * The report shows the process that had the highest peak.
 */
#ifndef GCLIFE_REPORT_MEMORY_H
#define GCLIFE_REPORT_MEMORY_H

#include "model/resident.h"
#include "report.h"

#include <jansson.h>

/* Returns null if no process has samples. */
const struct process *memory_largest_process(const struct model *model);
/* Whether the samples of a process are known to have its peak, up to the end of its recording. */
bool memory_is_whole(const struct process *process);

/* Appends a paragraph with the total and the parts of one sample. */
void memory_append_sample(GString *text, const struct memory_sample *sample);
/* Appends a paragraph about the peak, or one that says that the trace has no samples. */
void memory_append_peak(GString *text, const struct report *report);
/* Appends a table of the parts at a few moments, if there are several. */
void memory_append_table(GString *text, const struct report *report);

/* These return JSON's null without samples. Only the first has the samples over time. */
json_t *memory_json(const struct report *report, unsigned most_samples);
json_t *memory_json_of_process(const struct process *process);

#endif
