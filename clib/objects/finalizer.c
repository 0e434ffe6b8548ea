#include "finalizer.h"

#include "base/activity.h"
#include "base/lock.h"
#include "libgc/finalizer_table.h"
#include "object_output.h"

static _Atomic bool in_use;
/* the program uses a feature that would expose gclife's finalizers */
static _Atomic bool unwelcome;
static _Atomic bool program_finalizes, program_disclaims;
static bool chosen;
static THREAD_LOCAL unsigned queue_depth; /* nested calls of GC_invoke_finalizers() */
static THREAD_LOCAL unsigned own_runs;    /* calls of on_death(), hidden from the program's count */

/* gclife's finalizer. libgc calls it without holding its lock, while the object is still intact. */
static void on_death(void *object, void *unused)
{
	(void)unused;
	own_runs++;
	HOLD(LOCK_RECORDS);
	uintptr_t *entry = ledger_find(object);
	if (!entry)
		return;
	object_output_died(ledger_id(entry), 1, ledger_detail(entry));
	object_output_deaths();
	ledger_remove(entry);
}

static void set_finalizer(void *object, GC_finalization_proc finalizer)
{
	libgc.GC_register_finalizer_no_order(object, finalizer, NULL, NULL, NULL);
}

/* Sets or clears LEDGER_WATCHED on the object's entry. Returns true if the flag changed. */
static bool flag_watched(void *object, bool watched)
{
	HOLD(LOCK_RECORDS);
	uintptr_t *entry = ledger_find(object);
	if (!entry || !(*entry & LEDGER_WATCHED) != watched)
		return false;
	*entry ^= LEDGER_WATCHED;
	return true;
}

/*
 * Finds the first watched object whose id is at least *next, clears its flag, and advances *next.
 * Returns null if there is none.
 */
static void *next_watched(uint64_t *next)
{
	HOLD(LOCK_RECORDS);
	for (uintptr_t *entry = ledger_first_from(*next); entry; entry = ledger_next(entry))
		if (*entry & LEDGER_WATCHED) {
			*entry ^= LEDGER_WATCHED;
			*next = ledger_id(entry) + 1;
			return ledger_address(*entry);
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

void finalizer_withdraw(void)
{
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

bool finalizer_was_chosen(void)
{
	return chosen;
}

bool finalizer_in_use(void)
{
	return PEEK(in_use);
}

bool finalizer_is_running(void)
{
	return queue_depth;
}

bool finalizer_has_disclaimers(void)
{
	return program_disclaims;
}

int finalizer_invoke_queue(void)
{
	/* Finalizers are the program's code, so their allocations must be recorded. */
	const enum activity outer = activity_enter(IN_PROGRAM);
	const unsigned own = own_runs;
	queue_depth++;
	int count = libgc.GC_invoke_finalizers() - (int)(own_runs - own);
	queue_depth--;
	own_runs = own;
	activity_leave(outer);
	return count;
}

void finalizer_watch(void *object)
{
	if (!PEEK(in_use))
		return;
	if (libgc.GC_get_finalize_on_demand()) { /* a variable can set this, which no hook sees */
		finalizer_withdraw();
		return;
	}
	/* Objects of other kinds are never collected, or follow rules of their own. */
	if (libgc.GC_get_kind_and_size(object, NULL) <= GC_I_NORMAL) {
		HOLD(LOCK_CONTROL);
		if (in_use && flag_watched(object, true)) {
			set_finalizer(object, on_death);
			finalizer_table_learn(object, ORDER_NONE);
		}
	}
	/* Objects in the finalizer queue count as reachable, so empty the queue promptly. */
	if (!queue_depth && libgc.GC_should_invoke_finalizers())
		finalizer_invoke_queue();
}

void finalizer_unwatch(void *object)
{
	/* Test `chosen`, not `in_use`, so as to wait for a withdrawal that is under way. */
	if (!chosen || PEEK(unwelcome) || lock_is_held())
		return;
	HOLD(LOCK_CONTROL);
	if (flag_watched(object, false))
		set_finalizer(object, NULL);
}

uint32_t finalizer_freeze(void)
{
	if (in_use && !program_finalizes)
		finalizer_invoke_queue();
	libgc.GC_set_finalizer_notifier(NULL);
	libgc.GC_set_await_finalize_proc(NULL);
	libgc.GC_set_finalize_on_demand(1);
	return (program_finalizes && libgc.GC_should_invoke_finalizers()
	                ? WIRE_END_FINALIZERS_WAITING
	                : 0) |
	       (chosen && !in_use ? WIRE_END_FINALIZER_WITHDRAWN : 0);
}

void finalizer_empty_queue(void)
{
	finalizer_table_disarm(on_death);
}

void finalizer_note_disclaimer(void)
{
	finalizer_withdraw();
	program_disclaims = true;
}

void finalizer_before_registration(void *object, bool ordered, GC_finalization_proc finalizer)
{
	if (finalizer && !PEEK(program_finalizes))
		program_finalizes = true;
	/*
	 * An unordered finalizer may resurrect objects for which gclife's finalizer is already
	 * queued, and those would be reported dead.
	 */
	if (finalizer && !ordered)
		finalizer_withdraw();
	else if (chosen)
		finalizer_unwatch(libgc.GC_base(object));
}
