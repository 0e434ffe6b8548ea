/*
 * The live objects of a process that writes to LTTng itself, as live_view.h gives them for a ring.
 * They come from a model that a follower (load/reader.h) fills.
 */
#ifndef GCLIFE_SERVE_FOLLOWED_H
#define GCLIFE_SERVE_FOLLOWED_H

#include "recorder/live_view.h"

/* Sets the interests of the model, which must be new, and must outlast the result. */
struct followed *followed_new(struct model *model);
void followed_free(struct followed *followed);

/* Call this after each read. It takes the collections out of the model, which would grow forever.
 */
void followed_absorb(struct followed *followed);
/* Works as live_view_update() does. The array lasts until the next call of either. */
const GPtrArray *followed_update(struct followed *followed);

#endif
