#include "in_copy.h"

#include "base/lock.h"
#include "capture.h"
#include "libgc/stack_bottom.h"
#include "objects/collection.h"
#include "objects/drain.h"
#include "other_threads.h"
#include "outlet.h"
#include "trace/output.h"

enum { MOST_TRIES = 3, MOST_HANGS = 2 };

static const char *const reasons[COPY_FATES] = {
        [COPY_SANDBOXED] = "it is in a seccomp sandbox, where gclife does not copy it",
        [COPY_NEW_NAMESPACE] = "its children go into another pid namespace",
        [COPY_NO_PROC] = "it cannot find its threads and mappings in /proc",
        [COPY_REFUSED] = "the kernel refused to make a copy of it",
        [COPY_UNCOPIED] = "its heap or roots are in memory that a fork does not copy",
        [COPY_SHARED] = "marking its heap would write to memory that it shares",
        [COPY_CRASHED] = "a copy of it crashed or was killed while marking",
        [COPY_HUNG] = "a copy of it hung while marking",
};
static const char busy[] = "one of its threads ran on a fiber's stack and did not block";

struct attempt {
	bool is_for_growth, has_fibers;
	uintptr_t own_frames_end; /* the program's frames and registers lie above this address */
	uint64_t start;
	enum copy_fate fate;
	bool was_busy;
};

static bool is_full_collection;

/* libgc calls this once it has finished any incremental collection that was under way. */
static void note_full_collection(void)
{
	is_full_collection = true;
}

static void on_event(GC_EventType event)
{
	if (!is_full_collection)
		return;
	capture_observe(event);
	if (event == GC_EVENT_MARK_END)
		copy_exit(COPY_FINISHED);
}

static int never_stop(void)
{
	return 0;
}

static void ignore_marks(void)
{
}

/*
 * Leaves only the callbacks that mark or push roots. libgc's default stop function stays, because
 * with any other libgc would first sweep the heap, and so make the kernel copy its pages.
 */
static void silence_program(void)
{
	libgc.GC_set_finalize_on_demand(1);
	libgc.GC_set_finalizer_notifier(NULL);
	libgc.GC_set_await_finalize_proc(NULL);
	libgc.GC_set_on_heap_resize(NULL);
	libgc.GC_set_warn_proc(libgc.GC_ignore_warn_proc);
	if (libgc.GC_set_on_thread_event)
		libgc.GC_set_on_thread_event(NULL);
	if (libgc.GC_get_stop_func && !libgc_contains((const void *)libgc.GC_get_stop_func()))
		libgc.GC_set_stop_func(never_stop);
	collection_hide(ignore_marks); /* for disclaim procedures */
	libgc.GC_set_start_callback(note_full_collection);
	libgc.GC_set_on_collection_event(on_event);
}

static _Noreturn void mark_in_copy(const struct attempt *attempt)
{
	if (libgc.markers)
		*libgc.markers = 0; /* the copy does not have libgc's marker threads */
	silence_program();
	libgc_enable_fully();
	const bool is_exact = other_threads_tell_libgc();
	capture_order_in_copy(attempt->own_frames_end, attempt->start, attempt->is_for_growth,
	                      is_exact ? 0 : HEAP_END_THREADS_INEXACT);
	stack_skip_frames_below((const void *)attempt->own_frames_end);
	activity_begin_collection();
	libgc.GC_gcollect();
	copy_exit(COPY_CRASHED);
}

/*
 * Runs under libgc's lock. The program keeps both locks until the copy has ended. So the ids in the
 * snapshot are still those of the ledger when it is written, and few pages change and are copied.
 */
static void copy_and_receive(struct attempt *attempt)
{
	HOLD(LOCK_RECORDS);
	attempt->start = clock_now();
	attempt->was_busy = false;
	if ((attempt->fate = output_kinds() ? copy_foresee() : COPY_REFUSED) != COPY_RUNNING)
		return;
	if (!other_threads_find()) {
		attempt->fate = COPY_NO_PROC;
		return;
	}
	/* Only its stack pointer would tell which part of a fiber's stack a thread is using. */
	if ((attempt->was_busy = attempt->has_fibers && other_threads_are_busy()))
		return;
	drain_all_logs();
	if ((attempt->fate = copy_make()) != COPY_RUNNING || copy_is_this_process())
		return;
	const uint32_t flags = other_threads_have_moved() ? HEAP_END_THREADS_INEXACT : 0;
	for (const struct copy_message *message; (message = copy_receive());) {
		outlet_receive(message);
		outlet_add_flags(flags); /* after each message, since any may begin the snapshot */
	}
	attempt->fate = copy_reap();
}

static _Atomic unsigned attempts;

static void *attempt_and_count(void *attempt)
{
	copy_and_receive(attempt);
	attempts++;
	return NULL;
}

unsigned in_copy_attempts(void)
{
	return PEEK(attempts);
}

/*
 * A copy may have caught another thread in the middle of a change, so a second one may do better.
 * Each hang costs the program seconds, so only a few are allowed.
 */
static __attribute__((noinline)) const char *try_copies(bool is_for_growth)
{
	static unsigned hangs;
	struct attempt attempt = {is_for_growth, stack_is_told_in_collections(),
	                          (uintptr_t)__builtin_dwarf_cfa(), .fate = COPY_HUNG};
	HOLD(LOCK_CONTROL);
	for (unsigned tries = 0; tries < MOST_TRIES && hangs < MOST_HANGS; tries++) {
		libgc.GC_call_with_alloc_lock(attempt_and_count, &attempt);
		if (copy_is_this_process())
			mark_in_copy(&attempt);
		hangs += attempt.fate == COPY_HUNG;
		if (attempt.fate != COPY_CRASHED && attempt.fate != COPY_HUNG && !attempt.was_busy)
			break;
	}
	return attempt.was_busy ? busy : reasons[attempt.fate];
}

const char *in_copy_snapshot(bool is_for_growth)
{
	/* Save the program's registers in this frame. volatile prevents a tail call. */
	__builtin_unwind_init();
	const char *volatile reason = try_copies(is_for_growth);
	return reason;
}
