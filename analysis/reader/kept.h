/*
 * Reads the summaries and snapshots that the recorder has kept beside a trace whose oldest events
 * are overwritten; see format/summary_wire.h.
 */
#ifndef GCLIFE_KEPT_H
#define GCLIFE_KEPT_H

#include "events.h"

/* Reads the files into memory. Returns null if the CTF trace in that folder has none. */
struct kept *kept_open(struct model *model, const char *trace);
void kept_free(void *data);
/* Whether a file in the kept folder has the name of a summary, or of a snapshot. */
bool kept_name_is_summary(const char *name);
bool kept_name_is_snapshot(const char *name);

/*
 * Call this before the trace's first event is taken, with that event's machine and clock. It takes
 * in the names and the summary of each process that began before `window`, the time from which the
 * trace has all events. Later calls do nothing.
 */
void kept_take_summaries(struct kept *kept, struct event_state *state, const struct event *first,
                         uint64_t window);
/* Call this after the trace's last event. The list of extensions ends with null. */
void kept_take_snapshots(struct kept *kept, struct event_state *state,
                         const struct reader_extension *const *extensions);

#endif
