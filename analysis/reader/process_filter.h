/*
 * The patterns of --process. The events of a process that is left out never reach the model, so
 * every figure and finding is that of the chosen processes alone.
 */
#ifndef GCLIFE_PROCESS_FILTER_H
#define GCLIFE_PROCESS_FILTER_H

#include "events.h"

/*
 * A pattern is a pid, or else matches a program's name as plain text, as a glob or as a regular
 * expression. With `takes_parts`, it need match only a part of the name.
 */
struct process_filter *process_filter_new(char *const *patterns, bool takes_parts);
void process_filter_free(struct process_filter *filter);

/* Whether an event is to be read. `filter` may be null. */
bool process_filter_admits(struct process_filter *filter, const struct event_type *type,
                           const struct event *event);
/* Whether the process with this identity and this start is to be read. `filter` may be null. */
bool process_filter_takes(struct process_filter *filter, uint64_t identity,
                          const struct process_start_event *start);
/* Whether the trace had processes, and all of them were left out. */
bool process_filter_is_fruitless(const struct process_filter *filter);
/* Call this before the audit. It adds a note, or fails with the names that the trace does have. */
bool process_filter_explain(const struct process_filter *filter, struct model *model,
                            GError **error);

#endif
