#include "capture.h"

#include "base/lock.h"
#include "base/settings.h"
#include "contents.h"
#include "growth.h"
#include "libgc/stack_bottom.h"
#include "objects/collection.h"
#include "objects/drain.h"
#include "other_threads.h"
#include "outlet.h"
#include "parts.h"
#include "scan.h"
#include "stack_frames.h"
#include "trace/output.h"

#include <pthread.h>
#include <unistd.h>

/* A thread's request for a snapshot in the next full collection that the thread runs. */
struct order {
	struct span stack;
	bool at_exit, is_for_growth, begun, written;
	uint32_t flags; /* enum heap_end */
};

static THREAD_LOCAL struct order *order;
/* The order for a collection that gclife did not start, or for that of a copy. */
static struct order standing_order;
static void on_thread_event(GC_EventType event, void *thread);
static struct shared_hook thread_hook = SHARED_HOOK(on_thread_event, on_thread_event);

/* libgc's lock guards these. */
static struct {
	struct blocks blocks;
	struct ranges ranges;
	struct finalizer_cycles cycles;
	struct spool spool;
	uint64_t start, young_id;
	size_t stopped; /* the number of threads that libgc has stopped */
	bool scanned;
	bool has_begun_writing;
	bool holds_records; /* `records` is held, with the world stopped */
	struct held records;
} capture;

static void on_thread_event(GC_EventType event, void *thread)
{
	GC_on_thread_event_proc chained = (GC_on_thread_event_proc)PEEK(thread_hook.program);
	if (order && order->begun && event == GC_EVENT_THREAD_SUSPENDED) {
		ranges_note_thread(&capture.ranges, (pthread_t)thread, "");
		capture.stopped++;
	}
	if (chained)
		chained(event, thread);
}

static void clear(void)
{
	blocks_clear(&capture.blocks);
	ranges_clear(&capture.ranges);
	finalizer_cycles_clear(&capture.cycles);
	spool_clear(&capture.spool);
	capture.scanned = capture.has_begun_writing = false;
}

/*
 * Notes the first id that is too young for the snapshot to judge. Other threads keep allocating
 * until they are stopped, and start again before the snapshot is written.
 */
static void begin(void)
{
	HOLD(LOCK_RECORDS);
	clear();
	capture.start = clock_now();
	drain_all_logs();
	capture.young_id = ledger_next_id();
	capture.ranges.own_id = (uint32_t)gettid();
	capture.ranges.process_id = (uint32_t)getpid();
	ranges_note_thread(&capture.ranges, pthread_self(), "");
	order->begun = true;
}

/*
 * Marking happens twice if libgc first finishes an incremental collection. The second one counts.
 */
static void begin_marking(void)
{
	blocks_clear(&capture.blocks);
	spool_clear(&capture.spool);
	capture.scanned = false;
	capture.ranges.own_stack = order->stack;
	ranges_begin_watching(&capture.ranges);
}

/* The logs must have been drained, because the reader must see each birth before its node. */
static void begin_writing(void)
{
	static struct spool spool;
	outlet_begin(order->is_for_growth);
	spool_begin(&spool, HEAP_BEGIN);
	spool_put(&spool, capture.blocks.nodes);
	spool_put(&spool, order->at_exit);
	spool_put(&spool, capture.young_id);
	spool_put(&spool, capture.start);
	parts_put_objects(&spool, &capture.blocks, settings.heap_has_sites);
	spool_send(&spool);
	capture.has_begun_writing = true;
}

static void finish_writing(void)
{
	struct spool *spool = &capture.spool;
	if (!capture.has_begun_writing)
		begin_writing();
	if (!order->at_exit && !order->is_for_growth)
		outlet_cycles(&capture.cycles);
	spool->holds_back = false;
	parts_put_names_of_roots(spool, &capture.ranges);
	parts_put_labels(spool, &capture.blocks);
	stack_frames_put(spool);
	spool_send(spool);
	outlet_add_flags(
	        order->flags |
	        (capture.blocks.failed || capture.ranges.failed ? HEAP_END_NO_MEMORY : 0U) |
	        (capture.ranges.found ? 0U : HEAP_END_NO_ROOTS) |
	        (capture.cycles.doubts ? HEAP_END_CYCLES_UNKNOWN : 0U));
	outlet_end(capture.start);
}

static void release_records(void)
{
	if (capture.holds_records)
		lock_release(&capture.records);
	capture.holds_records = false;
}

/*
 * Returns true if packets can be written as they fill, so that the edges take no memory. They
 * cannot if a stopped thread holds the records lock, or if libgc may mark once more.
 */
static bool can_write_at_once(void)
{
	if (copy_is_this_process())
		return true;
	capture.holds_records =
	        !libgc.GC_is_incremental_mode() && lock_try(LOCK_RECORDS, &capture.records);
	return capture.holds_records && output_kinds();
}

static void end_marking(void)
{
	ranges_end_watching();
	if (order->is_for_growth && !outlet_measure(growth_count_marked()))
		return;
	ranges_name_threads(&capture.ranges);
	stack_frames_ask(capture.stopped);
	finalizer_cycles_mark(&capture.cycles);
	blocks_read(&capture.blocks);
	capture.spool.holds_back = !can_write_at_once();
	if (!capture.spool.holds_back)
		begin_writing();
	scan_heap(&capture.blocks, &capture.ranges, &capture.cycles, &capture.spool);
	if (settings.values)
		contents_put(&capture.spool, &capture.blocks, &capture.ranges);
	release_records();
	/* libgc must still clear the weak links to these objects, and warn of the cycles. */
	finalizer_cycles_unmark(&capture.cycles);
	capture.scanned = true;
	if (copy_is_this_process()) {
		other_threads_list_frames();
		finish_writing();
	}
}

static bool end_collection(void)
{
	stack_frames_await();
	HOLD(LOCK_RECORDS);
	if (!output_kinds())
		return false;
	drain_all_logs();
	/* libgc still holds its lock, so the labels can be read from the heap without the kernel.
	 */
	activity_begin_collection();
	finish_writing();
	activity_end_collection();
	return true;
}

/*
 * The stack counts as the program's from this frame up, because the frames in between hold the
 * program's saved registers.
 */
void capture_order(enum capture_reason reason)
{
	if (order == &standing_order)
		order = NULL; /* libgc abandoned the collection that this was for */
	if (order || !reason)
		return;
	standing_order = (struct order){{(uintptr_t)FRAME, 0},
	                                .is_for_growth = reason == CAPTURE_FOR_GROWTH};
	order = &standing_order;
}

void capture_order_in_copy(uintptr_t stack, uint64_t start, bool is_for_growth, uint32_t flags)
{
	standing_order = (struct order){{stack, stack_bottom()},
	                                .is_for_growth = is_for_growth,
	                                .begun = true,
	                                .flags = flags};
	order = &standing_order;
	clear();
	capture.start = start;
	capture.young_id = ledger_next_id();
	other_threads_name(&capture.ranges);
}

bool capture_observe(GC_EventType event)
{
	bool serves_request = false;
	if (LIKELY(!order) || (!order->begun && event != GC_EVENT_START))
		return false;
	if (event == GC_EVENT_START) {
		begin();
	} else if (event == GC_EVENT_PRE_STOP_WORLD) {
		capture.stopped = 0;
		stack_frames_watch();
	} else if (event == GC_EVENT_MARK_START) {
		stack_frames_unwatch();
		begin_marking();
	} else if (event == GC_EVENT_MARK_END) {
		end_marking();
	} else if (event == GC_EVENT_PRE_START_WORLD) { /* marking may have been abandoned */
		ranges_end_watching();
	} else if (event == GC_EVENT_END) {
		order->written = capture.scanned && end_collection();
		serves_request = order->written && !order->is_for_growth;
		order = NULL;
		clear();
	}
	return serves_request;
}

void capture_prepare(void)
{
	if (libgc.GC_get_on_thread_event)
		shared_hook_install(&thread_hook);
}

/* capture_during() has saved the program's registers on the stack, above this function's frame. */
static __attribute__((noinline)) bool run(void (*collect)(void *), void *data, enum moment moment)
{
	const uintptr_t bottom = moment == MOMENT_AFTER_MAIN ? 0 : stack_bottom();
	struct order own = {{(uintptr_t)__builtin_frame_address(0), bottom},
	                    .at_exit = moment != MOMENT_RUNNING};
	struct order *outer = order; /* a finalizer may ask for a snapshot too */
	order = &own;
	collection_force(collect, data);
	release_records(); /* in case the last collection was abandoned during the scan */
	order = outer;
	return own.written;
}

bool capture_during(void (*collect)(void *), void *data, enum moment moment)
{
	__builtin_unwind_init();
	capture_prepare();
	/* volatile prevents a tail call */
	const volatile bool written = run(collect, data, moment);
	/*
	 * Leave the callback installed after the last collection. Removing it takes libgc's lock,
	 * which an abandoned collection may still hold.
	 */
	if (libgc.GC_get_on_thread_event && moment == MOMENT_RUNNING && !settings.heap)
		shared_hook_remove(&thread_hook);
	return written;
}
