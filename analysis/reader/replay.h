/* Takes a record into a model, as if it had been read from a trace. */
#ifndef GCLIFE_REPLAY_H
#define GCLIFE_REPLAY_H

#include "events.h"
#include "format/record.h"

/*
 * `event` must have its machine, its times and `values.process`. This fills in the other values.
 * The record's texts must not be null. The list of extensions ends with null.
 */
void replay_record(struct event_state *state, const struct reader_extension *const *extensions,
                   struct event event, const struct record *record);

#endif
