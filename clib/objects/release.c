#include "release.h"

#include "base/lock.h"
#include "finalizer.h"
#include "libgc/libgc.h"
#include "log.h"
#include "object_output.h"
#include "tracking.h"

/* Needs the records lock. */
static void note_freed(uintptr_t *entry)
{
	object_output_freed(ledger_id(entry), ledger_detail(entry));
	ledger_remove(entry);
}

/* The base of an object that is about to go, without our finalizer; null if there is none. */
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
	finalizer_unwatch(base);
	return base;
}

static bool is_moving(const void *base)
{
	HOLD_BRIEFLY(LOCK_RECORDS);
	const uintptr_t *entry = ledger_find_id(self.moving);
	return entry && ledger_address(*entry) == base;
}

/* GC_realloc frees the old object itself, and a search for it would be long and fail. */
void release_before_free(void *object, const void *caller)
{
	/* A libgc without threads frees its own entries this way, as we take a finalizer off. */
	if (lock_is_held() && libgc_contains(caller))
		return;
	void *base = let_go(object);
	if (!base || (self.moving && libgc_contains(caller) && is_moving(base)) || log_free(base))
		return;
	HOLD(LOCK_RECORDS);
	self.freeing = GC_HIDE_POINTER(base);
	uintptr_t *entry = log_find(base);
	self.freeing = 0;
	if (entry)
		note_freed(entry);
}

uint64_t release_begin_move(void *old)
{
	void *base = let_go(old);
	if (!base)
		return 0;
	HOLD(LOCK_RECORDS);
	uintptr_t *entry = log_find(base);
	if (!entry)
		return 0;
	*entry |= LEDGER_MOVING;
	return ledger_id(entry);
}

void release_end_move(uint64_t id, bool is_gone, bool is_resized, size_t size)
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

void release_flag_move(uint64_t id, bool is_moving)
{
	HOLD(LOCK_RECORDS);
	uintptr_t *entry = ledger_find_id(id);
	if (entry)
		*entry = (*entry & ~(uintptr_t)LEDGER_MOVING) | (is_moving ? LEDGER_MOVING : 0);
}
