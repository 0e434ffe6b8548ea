#include "last_collection.h"

#include "base/activity.h"
#include "base/lock.h"
#include "base/process.h"
#include "base/settings.h"
#include "base/signal_stack.h"
#include "base/wipe.h"
#include "checks/backlog.h"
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
#include "objects/sessions.h"
#include "objects/tracking.h"
#include "snapshots/capture.h"
#include "snapshots/finalizer_cycles.h"
#include "spare_stack.h"
#include "trace/output.h"

#include <gnu/libc-version.h>
#include <link.h>
#include <sys/auxv.h>

/* Less stack is wiped outside the main thread, since another thread may have as little as 16 kB. */
enum { STALE_MAIN_STACK_BYTES = 16 * 1024, STALE_STACK_BYTES = 3 * 1024, START_CODE_BYTES = 128 };

/* The program's settings of libgc, which last_collection_undo() restores. */
static struct {
	GC_start_callback_proc start;
	GC_on_heap_resize_proc resize;
	GC_warn_proc warn;
	GC_on_thread_event_proc thread_event;
	GC_finalizer_notifier_proc notifier;
	GC_await_finalize_proc await;
	int on_demand;
	int disabled; /* how many calls of GC_disable() were in force */
	bool has_collected;
} saved;

static uint32_t doubts; /* WIRE_END_* flags for what the collection could not decide */

static bool is_kept_unmarked(uintptr_t entry)
{
	const enum disclaim_verdict verdict =
	        finalizer_has_disclaimers() ? disclaim_foresee(entry) : DISCLAIM_RELEASES;
	doubts |= verdict == DISCLAIM_UNKNOWN ? WIRE_END_DISCLAIMS_UNKNOWN : 0;
	return verdict != DISCLAIM_RELEASES;
}

/*
 * Flags the unmarked objects in the ledger, and then marks them so that libgc keeps them. It runs
 * under libgc's lock, and runs twice if an incremental collection had to be finished first.
 */
static void read_marks(void)
{
	struct finalizer_cycles cycles = {0};
	backlog_find(true);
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

/* Returns true if main() has returned, so that the stack holds only the start and exit code. */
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

/*
 * The thread may still count as being inside libgc if a longjmp or an exception left a hook, or if
 * libgc gave up a collection, for which it sends no event. This corrects the thread's activity when
 * the whole stack shows no frame of libgc.
 */
static void forget_abandoned_hooks(const struct stack_capture *stack)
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
	/* After an exit from a signal handler or a callback, this thread may hold libgc's lock. */
	if (!activity_is_plain() || signal_interrupted_libgc(stack))
		return WIRE_OBSTACLE_IN_LIBGC;
	if (!libgc.GC_is_init_called())
		return WIRE_OBSTACLE_DEINITIALIZED;
	/*
	 * Only tracked objects are marked again. Reclaiming an untracked one could call a disclaim
	 * procedure of the program's, unless the runtime has wrapped them all.
	 */
	return sessions_know_all() || disclaim_wraps_all() ? 0 : WIRE_OBSTACLE_DISCLAIMS;
}

static GC_start_callback_proc stop_fibers;

static void start_callback(void)
{
	guard_call_briefly(stop_fibers);
}

static void silence_callbacks(bool has_fibers)
{
	stop_fibers = has_fibers ? libgc.GC_get_start_callback() : NULL;
	libgc.GC_set_start_callback(stop_fibers ? start_callback : NULL);
	libgc.GC_set_on_heap_resize(NULL);
	libgc.GC_set_warn_proc(libgc.GC_ignore_warn_proc);
	if (libgc.GC_set_on_thread_event)
		libgc.GC_set_on_thread_event(NULL);
}

static bool register_this_thread(void)
{
	struct GC_stack_base base;
	if (libgc_knows_this_thread())
		return true;
	if (process_is_sandboxed() || libgc.GC_get_stack_base(&base) != GC_SUCCESS)
		return false;
	libgc.GC_allow_register_threads();
	libgc.GC_register_my_thread(&base);
	return true;
}

/*
 * A program may switch back to the main stack to exit, while libgc still has the bottom of a
 * fiber's stack. This sets the right bottom, and returns false if the thread is on another stack.
 */
static bool return_to_main_stack(void)
{
	void *bottom = stack_bottom_of_main();
	if (bottom)
		stack_bottom_set(bottom);
	return bottom;
}

/*
 * Makes sure that libgc will scan the stack that this thread is on, or returns false. `may_go_on`
 * is set before an exec, which may fail, so nothing may then be changed permanently.
 */
static bool lead_libgc_to_stack(bool may_go_on, bool has_fibers)
{
	if (spare_stack_is_in_use())
		return spare_stack_tell_libgc();
	if (signal_stack_entry())
		return false;
	const uintptr_t fiber =
	        has_fibers && !may_go_on ? stack_in_use_from((uintptr_t)FRAME).end : 0;
	if (fiber)
		stack_bottom_fix(fiber);
	return stack_bottom() || (!may_go_on && return_to_main_stack()) || has_fibers;
}

static bool is_tracked(const void *object)
{
	HOLD(LOCK_RECORDS);
	return drain_and_find(object);
}

/* Puts every pending birth in the ledger, so that the snapshot has all the report's objects. */
static void drain_pending_births(void)
{
	HOLD(LOCK_RECORDS);
	drain_everything();
}

static int never_stop(void)
{
	return 0;
}

static void try_to_collect(void *collected)
{
	saved.has_collected = true;
	saved.disabled = libgc_enable_fully();
	/*
	 * Given a stop function, libgc finishes sweeping before it clears the marks. So the heap
	 * stays sound if the collection is abandoned.
	 */
	*(bool *)collected = libgc.GC_try_to_collect(never_stop);
	/* The marks are no longer true, so no later collection may act on them. */
	libgc.GC_disable();
}

struct attempt {
	bool main_returned, collected;
	enum wire_obstacle obstacle;
};

/*
 * After main() has returned, the stack holds nothing of the program's, so libgc is told that the
 * stack ends here. The hooks on roots keep libgc's own frames out of the scan. The stack is wiped
 * as well, for a libgc whose internal calls bypass those hooks.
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
	/* Save the program's registers in this frame, where libgc will scan them. */
	__builtin_unwind_init();
	collect_below_here(attempt);
	stack_skip_frames_below(NULL);
}

/*
 * On a fiber's stack, the program is expected to tell libgc the stack's bottom during the
 * collection. If it does not, objects that only this stack holds are unmarked, and the result must
 * not be used.
 */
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
	/* This is static because on the stack its unused entries would look like roots. */
	static struct stack_capture stack;
	unwind_stack(&stack);
	forget_abandoned_hooks(&stack);
	struct attempt attempt = {main_has_returned(&stack), .obstacle = obstacle_in(&stack)};
	if (attempt.obstacle)
		return wire_no_census(attempt.obstacle);
	if (collection_missed_any())
		return WIRE_END_NO_CENSUS | WIRE_END_MISSED_COLLECTIONS;
	if (!register_this_thread())
		return wire_no_census(WIRE_OBSTACLE_UNREGISTERED);
	const bool has_fibers = stack_is_told_in_collections();
	if (!lead_libgc_to_stack(may_go_on, has_fibers && !attempt.main_returned))
		return wire_no_census(WIRE_OBSTACLE_FOREIGN_STACK);
	const uint32_t flags = finalizer_freeze();
	silence_callbacks(has_fibers);
	drain_pending_births();
	/* Excluding a root cannot be undone. */
	if (!may_go_on)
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

/*
 * A process gets only one collection that can be undone. The objects that it reports as dead stay
 * in the heap but leave the ledger, so a second one could not mark them again.
 */
bool last_collection_prepare_undo(void)
{
	static _Atomic bool spent;
	if (!sessions_know_all() || tracking_lost() || signal_stack_entry() ||
	    !activity_is_plain() || !libgc_knows_this_thread() || atomic_exchange(&spent, true))
		return false;
	saved = (__typeof__(saved)){libgc.GC_get_start_callback(),
	                            libgc.GC_get_on_heap_resize(),
	                            libgc.GC_get_warn_proc(),
	                            libgc.GC_get_on_thread_event ? libgc.GC_get_on_thread_event()
	                                                         : NULL,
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
	if (libgc.GC_set_on_thread_event)
		libgc.GC_set_on_thread_event(saved.thread_event);
	libgc.GC_set_finalizer_notifier(saved.notifier);
	libgc.GC_set_await_finalize_proc(saved.await);
	libgc.GC_set_finalize_on_demand(saved.on_demand);
}
