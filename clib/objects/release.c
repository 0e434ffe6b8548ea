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
/* That object's entry and address instead, while it is flagged in this thread's log. */
static THREAD_LOCAL _Atomic uintptr_t *moving_entry;
static THREAD_LOCAL GC_hidden_pointer moving_object;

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

/*
 * Containers free objects long after their births, and those births are in the ledger already. An
 * entry there is the right one, so no log need be drained. Only the finalizer detector leaves
 * entries behind, for objects that it could not watch.
 */
static uintptr_t *find_old(const void *base)
{
	return base && !finalizer_was_chosen() ? ledger_find_indexed(base) : NULL;
}

bool release_old(const void *object)
{
	if (lock_is_held())
		return false;
	HOLD_BRIEFLY(LOCK_RECORDS);
	uintptr_t *entry = log_is_closed() ? NULL : find_old(object);
	if (!entry || !object_output_freed_quickly(ledger_id(entry)))
		return false;
	ledger_remove(entry);
	return true;
}

static uintptr_t *find(const void *base)
{
	uintptr_t *entry = find_old(base);
	return entry ? entry : drain_and_find(base);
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
	if (moving_entry && GC_HIDE_POINTER(object) == moving_object && libgc_contains(caller))
		return;
	void *base = let_go(object);
	if (!base || (moving && libgc_contains(caller) && is_moving(base)))
		return;
	HOLD(LOCK_RECORDS);
	if (log_allow_frees() && log_free(base))
		return;
	headers_pass_over(base); /* a destructor may have changed the object's header */
	uintptr_t *entry = find(base);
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
	log_allow_frees();
	uintptr_t *entry = find(base);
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

static bool set_aside_in_log(void *old)
{
	const uintptr_t address = (uintptr_t)old;
	_Atomic uintptr_t *entry = address >> VIEW_CHANGE_SHIFT ? NULL : log_find_recent(old);
	if (!entry)
		return false;
	own_log.log->moving_id = 0;
	if (!log_change(entry, address, view_with_change(address, VIEW_CHANGE_UNDER_WAY)))
		return false;
	moving_object = GC_HIDE_POINTER(old);
	moving_entry = entry;
	return true;
}

static bool settle_in_log(bool is_gone, bool is_resized, size_t size)
{
	const uintptr_t address = (uintptr_t)GC_REVEAL_POINTER(moving_object);
	if (!moving_entry || (is_resized && size >= VIEW_CHANGE_UNDER_WAY) ||
	    !log_change(moving_entry, view_with_change(address, VIEW_CHANGE_UNDER_WAY),
	                is_gone      ? 0
	                : is_resized ? view_with_change(address, size)
	                             : address))
		return false;
	moving_entry = NULL;
	return true;
}

/* Turns a move that is flagged in the log into one that is flagged in the ledger. */
static void move_to_ledger(void)
{
	if (!moving_entry || lock_is_held())
		return;
	HOLD(LOCK_RECORDS);
	drain_own_log();
	moving = own_log.log ? own_log.log->moving_id : 0;
	moving_entry = NULL;
}

struct move release_begin_move(void *old, bool may_use_log)
{
	move_to_ledger();
	const struct move move = {moving, may_use_log && set_aside_in_log(old)};
	moving = move.is_in_log ? 0 : set_aside(old);
	return move;
}

void release_end_move(struct move move, bool is_gone, bool is_resized, size_t size)
{
	if (move.is_in_log && !settle_in_log(is_gone, is_resized, size))
		move_to_ledger();
	if (moving)
		settle(moving, is_gone, is_resized, size);
	moving = move.outer;
}

uint64_t release_pause_move(void)
{
	move_to_ledger();
	const uint64_t id = moving;
	release_end_move((struct move){0}, false, false, 0);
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
