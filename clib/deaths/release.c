/*
 * The hooks on GC_free and GC_realloc. These hand an address out again before any collection, so
 * the object must leave the ledger first.
 */
#include "births/call.h"
#include "finalizer.h"
#include "ledger.h"
#include "libgc.h"
#include "lock.h"
#include "recording.h"

/* Needs the records lock. */
static uintptr_t *find(const void *base)
{
	if (self.log)
		log_drain(self.log);
	uintptr_t *entry = ledger_find(base);
	if (entry)
		return entry;
	log_drain_all();
	return ledger_find(base);
}

/* Needs the records lock. */
static void note_freed(uintptr_t *entry)
{
	output_freed(ledger_id(entry), ledger_detail(entry));
	ledger_remove(entry);
}

/* The base of an object that is about to go, without our finalizer; null if there is none. */
static void *let_go(void *object)
{
	if (!object || !PEEK(recording.kinds))
		return NULL;
	if (lock_is_held()) {
		recording_lose(1);
		return NULL;
	}
	void *base = libgc.GC_base(object);
	finalizer_unwatch(base);
	return base;
}

static void release(void *object, void (*free_it)(void *))
{
	void *base = let_go(object);
	if (base) {
		HOLD(LOCK_RECORDS);
		uintptr_t *entry = find(base);
		if (entry)
			note_freed(entry);
	}
	const enum activity outer = activity_enter_libgc();
	free_it(object);
	self.activity = outer;
}

HOOK(void, GC_free, (void *object))
{
	runtime_start();
	release(object, libgc.GC_free);
}

HOOK(void, GC_debug_free, (void *object))
{
	runtime_start();
	release(object, libgc.GC_debug_free);
}

/*
 * Sets an object aside until we know whether it moved, and gives its id, or 0. If it stays, the
 * mark check will find its death.
 */
static uint64_t begin_move(void *old)
{
	void *base = let_go(old);
	if (!base)
		return 0;
	HOLD(LOCK_RECORDS);
	uintptr_t *entry = find(base);
	if (!entry)
		return 0;
	*entry |= LEDGER_MOVING;
	return ledger_id(entry);
}

enum outcome { UNCHANGED, RESIZED, GONE };

static void end_move(uint64_t id, enum outcome outcome, size_t size)
{
	HOLD(LOCK_RECORDS);
	uintptr_t *entry = ledger_find_id(id);
	if (!entry)
		return;
	*entry &= ~(uintptr_t)LEDGER_MOVING;
	if (outcome == GONE)
		note_freed(entry);
	else if (outcome == RESIZED)
		output_resized(id, ledger_detail(entry), size);
}

static enum outcome outcome_of(const void *old, const void *object, size_t size)
{
	if (object == old)
		return RESIZED;
	return object || size == 0 ? GONE : UNCHANGED;
}

#define REALLOC_HOOK(name, params, args, bytes)                                                    \
	HOOK(void *, name, params)                                                                 \
	{                                                                                          \
		struct call call;                                                                  \
		if (!call_enter(&call, CALLER, ENTRY_PUBLIC))                                      \
			return libgc.name args;                                                    \
		uint64_t id = begin_move(old);                                                     \
		void *object = libgc.name args;                                                    \
		enum outcome outcome = outcome_of(old, object, bytes);                             \
		if (id)                                                                            \
			end_move(id, outcome, bytes);                                              \
		if (object && outcome == GONE)                                                     \
			call_birth(&call, object, bytes);                                          \
		call_leave(&call);                                                                 \
		return object;                                                                     \
	}

LIBGC_REALLOCATORS(REALLOC_HOOK)
