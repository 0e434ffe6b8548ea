/*
 * Adds the sites of a trace to the model. With stacks there may be millions, which cost far more
 * time and memory than the few thousand names that most views show. So a site may become only
 * another id of its first twin (names/twins.h).
 *
 * In C++ and Crystal that were not rebuilt, a later `header` event can give twins different types.
 * A reading with MERGE_TWINS is then refused, and must begin again with MERGE_SURE_TWINS. Such a
 * program has its first header among its first records.
 */
#ifndef GCLIFE_SITE_MERGING_H
#define GCLIFE_SITE_MERGING_H

#include "events.h"

/* `wanted` has only its process, id, description, stack, usual size and `is_scanned`. */
void site_add_or_merge(struct event_state *state, struct site *wanted);
/* Returns false, and refuses the reading, if the site may stand for others that differ from it. */
bool site_may_get_header(struct event_state *state, const struct site *site);

#endif
