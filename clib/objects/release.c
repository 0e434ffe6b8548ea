#include "release.h"

#include "base/lock.h"
#include "base/settings.h"
#include "drain.h"
#include "finalizer.h"
#include "libgc/libgc.h"
#include "object_output.h"
#include "sample_filter.h"
#include "tracking.h"

/* The id of the object that this thread has given to GC_realloc, or 0. */
static THREAD_LOCAL uint64_t moving;

/* Needs the records lock. */
static void note_freed(uintptr_t *entry)
{
	object_output_freed(ledger_id(entry), ledger_detail(entry));
	ledger_remove(entry);
}

/*
 * Prepares for an object to be freed or reallocated: removes gclife's finalizer, and returns the
 * object's base address. Returns null if there is nothing to record, or if recording is impossible.
 */
static void *let_go(void *object)
{
	if (!object || !tracking_kinds())
		return NULL;
	if (lock_is_held()) {
		tracking_lose(1, WIRE_END_LOST_IN_HANDLER);
		return NULL;
	}
	log_await_opening();
	void *base = libgc.GC_base(object);
	if (settings.sample && !sample_filter_may_have_base(base))
		return NULL;
	finalizer_unwatch(base);
	return base;
}

static bool is_moving(const void *base)
{
	HOLD_BRIEFLY(LOCK_RECORDS);
	const uintptr_t *entry = ledger_find_id(moving);
	return entry && ledger_address(*entry) == base;
}

/*
 * GC_realloc() frees the old object through GC_free(). That free is left to release_end_move(),
 * because ledger_find() skips a moving object, and would make a long search in vain.
 */
void release_before_free(void *object, const void *caller)
{
	/*
	 * A libgc without thread support calls GC_free() on its own finalizer entry when gclife
	 * removes a finalizer.
	 */
	if (lock_is_held() && libgc_contains(caller))
		return;
	void *base = let_go(object);
	if (!base || (moving && libgc_contains(caller) && is_moving(base)))
		return;
	HOLD(LOCK_RECORDS);
	if (log_allow_frees() && log_free(base))
		return;
	headers_pass_over(base); /* a destructor may have changed the object's header */
	uintptr_t *entry = drain_and_find(base);
	headers_pass_over(NULL);
	if (entry)
		note_freed(entry);
}

static uint64_t set_aside(void *old)
{
	void *base = let_go(old);
	if (!base)
		return 0;
	HOLD(LOCK_RECORDS);
	uintptr_t *entry = drain_and_find(base);
	if (!entry)
		return 0;
	*entry |= LEDGER_MOVING;
	return ledger_id(entry);
}

static void settle(uint64_t id, bool is_gone, bool is_resized, size_t size)
{
	HOLD(LOCK_RECORDS);
	uintptr_t *entry = ledger_find_id(id);
	if (!entry)
		return;
	*entry &= ~(uintptr_t)LEDGER_MOVING;
	if (is_gone)
		note_freed(entry);
	else if (is_resized)
		object_output_resized(id, ledger_detail(entry), size);
}

uint64_t release_begin_move(void *old)
{
	const uint64_t outer = moving;
	moving = set_aside(old);
	return outer;
}

void release_end_move(uint64_t outer, bool is_gone, bool is_resized, size_t size)
{
	if (moving)
		settle(moving, is_gone, is_resized, size);
	moving = outer;
}

uint64_t release_pause_move(void)
{
	const uint64_t id = moving;
	release_end_move(0, false, false, 0);
	return id;
}

void release_resume_move(uint64_t id)
{
	if (!(moving = id))
		return;
	HOLD(LOCK_RECORDS);
	uintptr_t *entry = ledger_find_id(id);
	if (entry)
		*entry |= LEDGER_MOVING;
}
