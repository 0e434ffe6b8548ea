/*
 * Counts the live objects of a recording's processes, for those who need them before the trace can
 * be read: the keeper of summaries (keeper.h), and a view for metrics (live_view.h).
 */
#ifndef GCLIFE_LIVE_H
#define GCLIFE_LIVE_H

#include "counted.h"
#include "format/lttng_module.h"
#include "keeper.h"

/* This takes over the keeper, which may be null. */
struct live *live_new(struct keeper *keeper, bool has_view);
/* Writes the last summaries. The ring's thread must have ended. These two accept null. */
void live_stop(struct live *live);
void live_free(struct live *live);

/* The ring's thread calls these. */
struct counted *live_open(struct live *live, uint64_t identity, struct record_log *names);
/*
 * Call this for each record before `emitter` gets it. It returns true if the record is kept beside
 * the trace, and so must not be written to LTTng.
 */
bool live_take(struct live *live, struct counted *process, const struct record *record,
               const struct lttng_module *lttng, struct emitter *emitter);
/* This gives up the caller's reference to the process. */
void live_close(struct live *live, struct counted *process);
/* Notes that all the processes' records until now have been read and written. Accepts null. */
void live_note_flush(struct live *live);

/* Returns a new array of the struct counted that have begun since the last call. */
GPtrArray *live_take_new(struct live *live);

#endif
