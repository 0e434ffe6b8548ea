/*
 * Lets a later reading of a trace skip the replay of its births and deaths.
 *
 * The first reading records a tape (model/tape.h), and keeps it in the user's cache folder. A later
 * reading takes all the trace's events again, but does not unpack the packed ones. The tape answers
 * what other events ask about objects, and its checkpoint then replaces all that the replay writes.
 *
 * Both readings make a digest of the events that they take, and the checkpoint is played only if
 * the digests are equal. So no change to the trace can go unnoticed, even during the reading.
 */
#ifndef GCLIFE_CACHE_H
#define GCLIFE_CACHE_H

#include "events.h"
#include "graph.h"

/*
 * Gives the model a tape, or returns null if this reading cannot use one. `span` is the time that
 * the traces in the folders cover. Without `may_play`, a tape is recorded even if one was kept.
 */
struct cache *cache_open(struct model *model, char *const *folders, struct time_range span,
                         bool may_play);
/* Call this for each event that the model takes. The tape may be null. */
void cache_witness(struct tape *tape, const struct event_type *type, const struct event *event);
/*
 * Call this after the last event. It completes the model or keeps the tape, and frees the cache,
 * which may be null. It returns false if the tape that was played belongs to other events. The
 * model must then be freed, and the trace read again without `may_play`.
 */
bool cache_close(struct cache *cache, const struct event_state *state);

#endif
