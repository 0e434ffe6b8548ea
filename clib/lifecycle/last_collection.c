#include "last_collection.h"

#include "base/activity.h"
#include "base/lock.h"
#include "base/process.h"
#include "base/settings.h"
#include "base/signal_stack.h"
#include "guard.h"
#include "interruption.h"
#include "libgc/roots.h"
#include "libgc/stack_bottom.h"
#include "objects/collection.h"
#include "objects/disclaim.h"
#include "objects/drain.h"
#include "objects/finalizer.h"
#include "objects/headers.h"
#include "objects/object_output.h"
#include "objects/tracking.h"
#include "recording.h"
#include "snapshots/capture.h"
#include "snapshots/finalizer_cycles.h"
#include "spare_stack.h"

#include <alloca.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <sys/auxv.h>

/* Another thread's stack may be as small as 16 kB. */
enum { STALE_MAIN_STACK_BYTES = 16 * 1024, STALE_STACK_BYTES = 3 * 1024, START_CODE_BYTES = 128 };

/* What the program had set. */
static struct {
	GC_start_callback_proc start;
	GC_on_heap_resize_proc resize;
	GC_warn_proc warn;
	GC_on_thread_event_proc thread_event;
	GC_finalizer_notifier_proc notifier;
	GC_await_finalize_proc await;
	int on_demand;
	int disabled; /* libgc's count */
	bool has_collected;
} saved;

static uint32_t doubts; /* WIRE_END_* */

static bool is_kept_unmarked(uintptr_t entry)
{
	const enum disclaim_verdict verdict =
	        finalizer_has_disclaimers() ? disclaim_foresee(entry) : DISCLAIM_RELEASES;
	doubts |= verdict == DISCLAIM_UNKNOWN ? WIRE_END_DISCLAIMS_UNKNOWN : 0;
	return verdict != DISCLAIM_RELEASES;
}

/* Under libgc's lock. It runs twice if an incremental collection had to be finished first. */
static void read_marks(void)
{
	struct finalizer_cycles cycles = {0};
	finalizer_cycles_mark(&cycles);
	doubts = cycles.doubts ? WIRE_END_CYCLES_UNKNOWN | cycles.doubts : 0;
	HOLD(LOCK_RECORDS);
	drain_everything();
	headers_read_again();
	finalizer_cycles_write(&cycles);
	finalizer_cycles_clear(&cycles);
	FOR_EACH_ENTRY (entry) {
		void *object = ledger_address(*entry);
		if (!object)
			continue;
		*entry &= ~(uintptr_t)LEDGER_UNREACHED;
		if (*entry & LEDGER_MOVING || libgc.GC_is_marked(object))
			continue;
		*entry |= is_kept_unmarked(*entry) ? 0 : LEDGER_UNREACHED;
		libgc.GC_set_mark_bit(object);
	}
}

/* Whether all that is left of the stack is the C library on its way out. */
static bool main_has_returned(const struct stack_capture *stack)
{
	const struct span libc = module_span(gnu_get_libc_version());
	const struct span loader = module_span((const void *)_r_debug.r_brk);
	const struct span lttng = module_span(provider_lttng());
	uint32_t i = 0;
	for (const void *code; i < stack->depth && (code = (const void *)stack->frames[i]) &&
	                       (span_contains(libc, code) || span_contains(loader, code) ||
	                        span_contains(lttng, code));)
		i++;
	return i + 1 == stack->depth && stack->frames[i] - getauxval(AT_ENTRY) < START_CODE_BYTES;
}

/* A jump or an exception may have left a hook, and libgc does not say when it gives up. */
static void forget_left_calls(const struct stack_capture *stack)
{
	for (uint32_t i = 0; i < stack->depth; i++)
		if (libgc_contains((const void *)stack->frames[i]))
			return;
	if (stack->depth < MAX_STACK_DEPTH && activity_now() != IN_RUNTIME) {
		activity_leave(IN_PROGRAM);
		activity_end_collection();
	}
}

static enum wire_obstacle obstacle_in(const struct stack_capture *stack)
{
	/* An exit from a signal handler or a callback may find libgc's lock held by this thread. */
	if (!activity_is_plain() || signal_interrupted_libgc(stack))
		return WIRE_OBSTACLE_IN_LIBGC;
	if (!libgc.GC_is_init_called())
		return WIRE_OBSTACLE_DEINITIALIZED;
	/* Untracked objects are not marked again, and reclaiming them would call the program. */
	return sessions_know_all() || disclaim_wraps_all() ? 0 : WIRE_OBSTACLE_DISCLAIMS;
}

static GC_start_callback_proc stop_fibres;

static void start_callback(void)
{
	guard_call_briefly(stop_fibres);
}

static void silence_callbacks(bool has_fibres)
{
	stop_fibres = has_fibres ? libgc.GC_get_start_callback() : NULL;
	libgc.GC_set_start_callback(stop_fibres ? start_callback : NULL);
	libgc.GC_set_on_heap_resize(NULL);
	libgc.GC_set_warn_proc(libgc.GC_ignore_warn_proc);
	if (libgc.GC_set_on_thread_event)
		libgc.GC_set_on_thread_event(NULL);
}

static bool register_this_thread(void)
{
	struct GC_stack_base base;
	if (!libgc.GC_thread_is_registered || libgc.GC_thread_is_registered())
		return true;
	if (process_is_sandboxed() || libgc.GC_get_stack_base(&base) != GC_SUCCESS)
		return false;
	libgc.GC_allow_register_threads();
	libgc.GC_register_my_thread(&base);
	return true;
}

/* A program may leave libgc with a fibre's bottom when it goes back to the main stack to exit. */
static bool return_to_main_stack(void)
{
	void *bottom = stack_bottom_of_main();
	if (bottom)
		stack_bottom_set(bottom);
	return bottom;
}

/* Before an exec, which may fail, nothing may be changed for good. */
static bool lead_libgc_to_stack(bool may_go_on, bool has_fibres)
{
	if (spare_stack_is_in_use())
		return spare_stack_tell_libgc();
	if (signal_stack_entry())
		return false;
	const uintptr_t fibre =
	        has_fibres && !may_go_on ? stack_in_use_from((uintptr_t)FRAME).end : 0;
	if (fibre)
		stack_bottom_fix(fibre);
	return stack_bottom() || (!may_go_on && return_to_main_stack()) || has_fibres;
}

static bool is_tracked(const void *object)
{
	HOLD(LOCK_RECORDS);
	return drain_and_find(object);
}

/* So that the snapshot has every object that the report has. */
static void end_waiting(void)
{
	HOLD(LOCK_RECORDS);
	drain_everything();
}

/* The collector's frames must not inherit addresses that earlier calls left on the stack. */
static __attribute__((noinline)) void wipe_stack(size_t bytes)
{
	explicit_bzero(alloca(bytes), bytes);
}

/* libgc's count goes below zero if a cancelled thread registers again, in a key's destructor. */
static int enable_fully(void)
{
	enum { DEEPEST = 10000 };
	int disabled = 0;
	for (; libgc.GC_is_disabled() && disabled < DEEPEST; disabled++)
		libgc.GC_enable();
	for (; libgc.GC_is_disabled() && disabled > -DEEPEST; disabled--)
		libgc.GC_disable();
	return disabled;
}

static int never_stop(void)
{
	return 0;
}

static void try_to_collect(void *collected)
{
	saved.has_collected = true;
	saved.disabled = enable_fully();
	/* With a stop function libgc first finishes sweeping, so the heap is sound if we give up.
	 */
	*(bool *)collected = libgc.GC_try_to_collect(never_stop);
	libgc.GC_disable(); /* no later collection may act on the marks that we left */
}

struct attempt {
	bool main_returned, collected;
	enum wire_obstacle obstacle;
};

/*
 * After main has returned, the stack holds nothing of the program's, so libgc is told that it ends
 * here. The wiping is for a libgc that passes the hooks on roots by.
 */
static __attribute__((noinline)) void collect_below_here(struct attempt *attempt)
{
	if (attempt->main_returned)
		stack_bottom_set(__builtin_frame_address(0));
	collection_hide(read_marks);
	wipe_stack(stack_bottom_of_main() ? STALE_MAIN_STACK_BYTES : STALE_STACK_BYTES);
	stack_skip_frames_below(__builtin_dwarf_cfa());
	attempt->obstacle = guard_run(try_to_collect, &attempt->collected);
	if (!attempt->obstacle && !attempt->collected)
		attempt->obstacle = WIRE_OBSTACLE_REFUSED;
}

static __attribute__((noinline)) void collect(void *attempt)
{
	__builtin_unwind_init(); /* puts the program's registers in this frame */
	collect_below_here(attempt);
	stack_skip_frames_below(NULL);
}

/* If the program was to name a fibre's stack and did not, the marks lack what is on it. */
static void collect_and_capture(struct attempt *attempt)
{
	const bool was_foreign = !stack_bottom();
	if (settings.heap)
		capture_during(collect, attempt,
		               attempt->main_returned ? MOMENT_AFTER_MAIN : MOMENT_EXIT);
	else
		collect(attempt);
	if (was_foreign &&
	    (attempt->obstacle == WIRE_OBSTACLE_FAULT || (!attempt->obstacle && !stack_bottom())))
		attempt->obstacle = WIRE_OBSTACLE_FOREIGN_STACK;
}

uint32_t last_collection_mark(bool may_go_on, struct collection *collection)
{
	/* Not on the stack, where what it leaves unset would be a root. */
	static struct stack_capture stack;
	unwind_stack(&stack);
	forget_left_calls(&stack);
	struct attempt attempt = {main_has_returned(&stack), .obstacle = obstacle_in(&stack)};
	if (attempt.obstacle)
		return wire_no_census(attempt.obstacle);
	if (collection_missed_any())
		return WIRE_END_NO_CENSUS | WIRE_END_MISSED_COLLECTIONS;
	if (!register_this_thread())
		return wire_no_census(WIRE_OBSTACLE_UNREGISTERED);
	const bool has_fibres = stack_is_told_in_collections();
	if (!lead_libgc_to_stack(may_go_on, has_fibres && !attempt.main_returned))
		return wire_no_census(WIRE_OBSTACLE_FOREIGN_STACK);
	const uint32_t flags = finalizer_freeze();
	silence_callbacks(has_fibres);
	end_waiting();
	if (!may_go_on) /* this cannot be undone */
		roots_exclude_mmap_hint(is_tracked);
	collect_and_capture(&attempt);
	*collection = collection_last_hidden();
	return flags | (attempt.obstacle ? wire_no_census(attempt.obstacle) : doubts);
}

void last_collection_report(struct collection *collection)
{
	collection->is_last = true;
	output_collection(collection);
	ledger_sweep_unreached(object_output_died);
	object_output_deaths();
	output_sweep_end();
}

uint32_t last_collection_run(bool may_go_on)
{
	static struct collection collection;
	const uint32_t flags = last_collection_mark(may_go_on, &collection);
	if (!(flags & WIRE_END_NO_CENSUS)) {
		HOLD(LOCK_RECORDS);
		last_collection_report(&collection);
	}
	return flags;
}

/* Only once: what the first reports as dead is still in the heap, but no longer known. */
bool last_collection_prepare_undo(void)
{
	static _Atomic bool spent;
	if (!sessions_know_all() || tracking_lost() || !disclaim_wraps_all() ||
	    signal_stack_entry() || !activity_is_plain() || !libgc.GC_thread_is_registered ||
	    !libgc.GC_thread_is_registered() || atomic_exchange(&spent, true))
		return false;
	saved = (__typeof__(saved)){libgc.GC_get_start_callback(),
	                            libgc.GC_get_on_heap_resize(),
	                            libgc.GC_get_warn_proc(),
	                            libgc.GC_get_on_thread_event(),
	                            libgc.GC_get_finalizer_notifier(),
	                            libgc.GC_get_await_finalize_proc(),
	                            libgc.GC_get_finalize_on_demand(),
	                            0,
	                            false};
	return true;
}

void last_collection_undo(void)
{
	guard_release_threads();
	collection_hide(NULL);
	for (int count = 1; saved.has_collected && count < saved.disabled; count++)
		libgc.GC_disable();
	for (int count = 1; saved.has_collected && count > saved.disabled; count--)
		libgc.GC_enable();
	libgc.GC_set_start_callback(saved.start);
	libgc.GC_set_on_heap_resize(saved.resize);
	libgc.GC_set_warn_proc(saved.warn);
	libgc.GC_set_on_thread_event(saved.thread_event);
	libgc.GC_set_finalizer_notifier(saved.notifier);
	libgc.GC_set_await_finalize_proc(saved.await);
	libgc.GC_set_finalize_on_demand(saved.on_demand);
}
