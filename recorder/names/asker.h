/*
 * Asks every question that a reader may ask about a need (see needs.h), so that the answers go to
 * the trace's file of names. It calls the same functions as the readers do.
 */
#ifndef GCLIFE_ASKER_H
#define GCLIFE_ASKER_H

#include "model/model.h"
#include "needs.h"

/*
 * The names go to the user's trace, and take at most about `most` bytes. The model must outlast the
 * asker. What its binaries already know is not read again, and what it has loaded is not written.
 */
struct asker *asker_new(struct model *model, const char *trace, uint64_t most);
/* This is a need_taker. */
void asker_take(void *asker, const struct need *need);
/* Writes all the answers so far. It fails only once. */
bool asker_flush(struct asker *asker, GError **error);
void asker_free(struct asker *asker);

#endif
