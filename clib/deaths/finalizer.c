#include "finalizer.h"

#include "ledger.h"
#include "libgc.h"
#include "lock.h"
#include "output.h"

static _Atomic bool in_use;
static _Atomic bool unwelcome; /* the program uses a feature that would notice */
static _Atomic bool program_finalizes, program_disclaims;
static bool chosen;

/* Runs outside libgc's lock, with the object still whole. */
static void on_death(void *object, void *unused)
{
	(void)unused;
	self.own_finalizers++;
	HOLD(LOCK_RECORDS);
	uintptr_t *entry = ledger_find(object);
	if (!entry)
		return;
	output_died(ledger_id(entry), 1, ledger_detail(entry));
	ledger_remove(entry);
}

static void set_finalizer(void *object, GC_finalization_proc finalizer)
{
	libgc.GC_register_finalizer_no_order(object, finalizer, NULL, NULL, NULL);
}

/* Sets or clears the flag, and says whether that changed it. */
static bool flag_watched(void *object, bool watched)
{
	HOLD(LOCK_RECORDS);
	uintptr_t *entry = ledger_find(object);
	if (!entry || !(*entry & LEDGER_WATCHED) != watched)
		return false;
	*entry ^= LEDGER_WATCHED;
	return true;
}

/* Takes the flag from the next watched object with an id from *next on. */
static void *next_watched(uint64_t *next)
{
	HOLD(LOCK_RECORDS);
	size_t count;
	uintptr_t *entries = ledger_entries(&count);
	for (size_t i = ledger_position(*next); i < count; i++)
		if (entries[i] & LEDGER_WATCHED) {
			entries[i] ^= LEDGER_WATCHED;
			*next = ledger_id(&entries[i]) + 1;
			return ledger_address(entries[i]);
		}
	return NULL;
}

static void withdraw_all(void)
{
	if (!atomic_exchange(&in_use, false))
		return;
	uint64_t next = 0;
	for (void *object; (object = next_watched(&next));)
		set_finalizer(object, NULL);
}

static void give_way(void)
{
	runtime_start();
	if (PEEK(unwelcome))
		return;
	HOLD(LOCK_CONTROL);
	withdraw_all();
	unwelcome = true;
}

void finalizer_start(void)
{
	chosen = true;
	in_use = !unwelcome;
}

void finalizer_stop(void)
{
	withdraw_all();
	chosen = false;
}

bool finalizer_in_use(void)
{
	return PEEK(in_use);
}

bool finalizer_has_disclaimers(void)
{
	return program_disclaims;
}

static int invoke_queue(void)
{
	/* A finalizer is the program's code, and allocates on its own account. */
	const enum activity activity = self.activity;
	const unsigned own = self.own_finalizers;
	self.activity = IN_PROGRAM;
	self.finalizing++;
	int count = libgc.GC_invoke_finalizers() - (int)(self.own_finalizers - own);
	self.finalizing--;
	self.own_finalizers = own;
	self.activity = activity;
	return count;
}

void finalizer_watch(void *object)
{
	if (!PEEK(in_use))
		return;
	if (libgc.GC_get_finalize_on_demand()) { /* it can be set through a variable */
		give_way();
		return;
	}
	/* Other kinds are never collected, or have rules of their own. */
	if (libgc.GC_get_kind_and_size(object, NULL) <= GC_I_NORMAL) {
		HOLD(LOCK_CONTROL);
		if (in_use && flag_watched(object, true))
			set_finalizer(object, on_death);
	}
	/* What waits in the queue counts as reachable, so let it not wait. */
	if (!self.finalizing && libgc.GC_should_invoke_finalizers())
		invoke_queue();
}

void finalizer_unwatch(void *object)
{
	/* `chosen`, not `in_use`: a withdrawal that is under way must be waited for. */
	if (!chosen || PEEK(unwelcome) || lock_is_held())
		return;
	HOLD(LOCK_CONTROL);
	if (flag_watched(object, false))
		set_finalizer(object, NULL);
}

uint32_t finalizer_freeze(void)
{
	if (in_use && !program_finalizes)
		invoke_queue();
	libgc.GC_set_finalizer_notifier(NULL);
	libgc.GC_set_await_finalize_proc(NULL);
	libgc.GC_set_finalize_on_demand(1);
	return (libgc.GC_should_invoke_finalizers() ? WIRE_END_FINALIZERS_WAITING : 0) |
	       (chosen && !in_use ? WIRE_END_FINALIZER_WITHDRAWN : 0);
}

static void before_registration(void *object, bool ordered, GC_finalization_proc finalizer)
{
	runtime_start();
	if (finalizer && !PEEK(program_finalizes))
		program_finalizes = true;
	/* An unordered finalizer may revive objects whose own, ours, are queued beside it. */
	if (finalizer && !ordered)
		give_way();
	else if (chosen)
		finalizer_unwatch(libgc.GC_base(object));
}

#define REGISTRATION(name, ordered)                                                                \
	HOOK(void, name,                                                                           \
	     (void *object, GC_finalization_proc finalizer, void *data,                            \
	      GC_finalization_proc *old_finalizer, void **old_data))                               \
	{                                                                                          \
		before_registration(object, ordered, finalizer);                                   \
		const enum activity outer = activity_enter_libgc();                                \
		libgc.name(object, finalizer, data, old_finalizer, old_data);                      \
		self.activity = outer;                                                             \
	}

REGISTRATION(GC_register_finalizer, true)
REGISTRATION(GC_register_finalizer_ignore_self, true)
REGISTRATION(GC_register_finalizer_no_order, false)
REGISTRATION(GC_register_finalizer_unreachable, false)
REGISTRATION(GC_debug_register_finalizer, true)
REGISTRATION(GC_debug_register_finalizer_ignore_self, true)
REGISTRATION(GC_debug_register_finalizer_no_order, false)
REGISTRATION(GC_debug_register_finalizer_unreachable, false)

HOOK(int, GC_invoke_finalizers, (void))
{
	runtime_start();
	return invoke_queue();
}

HOOK(void, GC_finalize_all, (void))
{
	give_way();
	libgc.GC_finalize_all();
}

HOOK(void, GC_set_finalize_on_demand, (int on_demand))
{
	runtime_start();
	if (on_demand)
		give_way();
	libgc.GC_set_finalize_on_demand(on_demand);
}

HOOK(void, GC_set_await_finalize_proc, (GC_await_finalize_proc callback))
{
	give_way();
	libgc.GC_set_await_finalize_proc(callback);
}

HOOK(int, GC_register_long_link, (void **link, const void *object))
{
	give_way();
	return libgc.GC_register_long_link(link, object);
}

HOOK(int, GC_toggleref_add, (void *object, int is_strong))
{
	give_way();
	return libgc.GC_toggleref_add(object, is_strong);
}

HOOK(void, GC_register_disclaim_proc, (int kind, GC_disclaim_proc callback, int mark_from_all))
{
	give_way();
	program_disclaims = true;
	libgc.GC_register_disclaim_proc(kind, callback, mark_from_all);
}

HOOK(void, GC_init_finalized_malloc, (void))
{
	give_way();
	program_disclaims = true;
	libgc.GC_init_finalized_malloc();
}
