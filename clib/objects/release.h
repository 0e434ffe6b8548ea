/*
 * Records explicit frees and reallocations. After GC_free() or GC_realloc(), libgc can reuse an
 * address without a collection, so the old object must leave the ledger first. Callers must hold no
 * lock.
 */
#ifndef GCLIFE_RELEASE_H
#define GCLIFE_RELEASE_H

#include "base/runtime.h"

/*
 * The quick way for a free by the program itself, of an object that is no longer in a log. Returns
 * false, with nothing recorded, if release_before_free() is needed.
 */
bool release_old(const void *object);
void release_before_free(void *object, const void *caller);

struct move {
	uint64_t outer; /* the id of the object in the call that this one is nested in, or 0 */
	bool is_in_log;
};

/*
 * Call these before and after GC_realloc(). In between, the old object is flagged, because it is
 * not yet known whether the object will move. With `may_use_log`, a recent birth is flagged in this
 * thread's log, without a lock. Any other object is flagged LEDGER_MOVING.
 */
struct move release_begin_move(void *old, bool may_use_log);
void release_end_move(struct move move, bool is_gone, bool is_resized, size_t size);
/*
 * Call these before and after GC_realloc() calls the program's out-of-memory handler. The handler
 * may never return, so the old object must not stay flagged while it runs.
 */
uint64_t release_pause_move(void);
void release_resume_move(uint64_t id);

#endif
