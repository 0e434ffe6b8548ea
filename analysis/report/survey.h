/* Formats what a snapshot from outside the process found libgc's heap to be. */
#ifndef GCLIFE_SURVEY_H
#define GCLIFE_SURVEY_H

#include "heap/holders.h"

/* Appends a paragraph on the heap of each process that has such a snapshot. */
void survey_append(GString *text, const struct model *model);
/* Returns an object with the same figures, or null if the process has no such snapshot. */
json_t *survey_json(const struct process *process);
/* Appends the caveats, the totals, and the largest types with their holders. */
void survey_append_summary(GString *text, const struct holders *holders, unsigned most_types);

#endif
