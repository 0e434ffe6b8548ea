#include "capture.h"

#include "base/lock.h"
#include "base/settings.h"
#include "growth.h"
#include "languages/languages.h"
#include "libgc/stack_bottom.h"
#include "objects/collection.h"
#include "objects/drain.h"
#include "scan.h"
#include "stack_frames.h"
#include "trace/modules.h"
#include "trace/output.h"

#include <pthread.h>

/* A thread's request for a snapshot in the next full collection that the thread runs. */
struct order {
	struct span stack;
	bool at_exit, is_for_growth, begun, written;
};

static THREAD_LOCAL struct order *order;
static void on_thread_event(GC_EventType event, void *thread);
static struct shared_hook thread_hook = SHARED_HOOK(on_thread_event, on_thread_event);

/* libgc's lock guards these. */
static struct {
	struct blocks blocks;
	struct ranges ranges;
	struct finalizer_cycles cycles;
	struct spool spool;
	uint64_t start, young_id;
	uint64_t marked; /* the marked bytes, in a snapshot that is taken for growth */
	size_t stopped;  /* the number of threads that libgc has stopped */
	bool scanned;
} capture;

static void on_thread_event(GC_EventType event, void *thread)
{
	GC_on_thread_event_proc chained = (GC_on_thread_event_proc)PEEK(thread_hook.program);
	if (order && order->begun && event == GC_EVENT_THREAD_SUSPENDED) {
		ranges_note_thread(&capture.ranges, (pthread_t)thread);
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
	capture.scanned = false;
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
	ranges_note_thread(&capture.ranges, pthread_self());
	ranges_begin_watching(&capture.ranges);
}

static void end_marking(void)
{
	ranges_end_watching();
	if (order->is_for_growth && !(capture.marked = growth_measure()))
		return;
	ranges_name_threads(&capture.ranges);
	stack_frames_ask(capture.stopped);
	finalizer_cycles_mark(&capture.cycles);
	blocks_read(&capture.blocks);
	scan_heap(&capture.blocks, &capture.ranges, &capture.cycles, &capture.spool);
	/* libgc must still clear the weak links to these objects, and warn of the cycles. */
	finalizer_cycles_unmark(&capture.cycles);
	capture.scanned = true;
}

/* Spools the node of each marked object in the ledger, with the object's id. */
static void put_objects(struct spool *spool)
{
	uint64_t next_id = 0, node = 0;
	spool_begin(spool, HEAP_OBJECTS);
	FOR_EACH_ENTRY (entry) {
		struct place place;
		if (!blocks_find(&capture.blocks, (uintptr_t)ledger_address(*entry), &place))
			continue;
		if (spool_advance(spool))
			next_id = node = 0;
		const uint64_t id = ledger_id(entry);
		spool_put(spool, wire_step(node, place.node) * 2 + (id != next_id));
		if (id != next_id)
			spool_put(spool, id - next_id);
		next_id = id + 1;
		node = place.node;
	}
}

/*
 * Spools each object's site and size instead of its id. A snapshot for growth needs that, because
 * it may reach the trace long afterwards, when the trace has already reported these objects as
 * gone.
 */
static void put_sited_objects(struct spool *spool)
{
	uint64_t node = 0;
	spool_begin(spool, HEAP_SITED);
	for (uintptr_t *entry = ledger_first_from(output_first_id());
	     entry && ledger_id(entry) < capture.young_id; entry = ledger_next(entry)) {
		struct place place;
		if (!blocks_find(&capture.blocks, (uintptr_t)ledger_address(*entry), &place))
			continue;
		if (spool_advance(spool))
			node = 0;
		spool_put(spool, wire_step(node, place.node));
		spool_put(spool, detail_site(*ledger_detail(entry)));
		spool_put(spool, detail_size(*ledger_detail(entry)));
		node = place.node;
	}
}

static void put_threads(struct spool *spool)
{
	const struct stopped_thread *threads = capture.ranges.threads.start;
	spool_begin(spool, HEAP_THREADS);
	for (size_t i = 0; i < capture.ranges.thread_count; i++) {
		spool_advance(spool);
		spool_put(spool, threads[i].id);
		spool_put_text(spool, threads[i].name);
	}
}

static void put_label(uintptr_t object, size_t offset, const char *name)
{
	struct place place;
	if (!blocks_find(&capture.blocks, object, &place))
		return;
	spool_advance(&capture.spool);
	spool_put(&capture.spool, place.node);
	spool_put(&capture.spool, offset == LABEL_VARIABLE ? 0 : 1 + offset / HEAP_WORD);
	spool_put_text(&capture.spool, name);
}

static void put_labels(struct spool *spool)
{
	if (!languages_have_labels())
		return;
	spool_begin(spool, HEAP_LABELS);
	FOR_EACH_ENTRY (entry)
		if (!(*entry & LEDGER_MOVING) &&
		    blocks_find(&capture.blocks, (uintptr_t)ledger_address(*entry),
		                &(struct place){0}))
			languages_label(ledger_address(*entry), put_label);
}

static void write_modules(void)
{
	const struct range *ranges = capture.ranges.all.start;
	for (size_t i = 0; i < capture.ranges.count; i++)
		if (ranges[i].kind == HEAP_ROOT_STATIC || ranges[i].pusher)
			module_of(ranges[i].kind == HEAP_ROOT_STATIC
			                  ? (const void *)ranges[i].span.start
			                  : ranges[i].pusher);
	for (size_t i = 0; i < capture.ranges.marked_count; i++)
		module_of(((const struct marked *)capture.ranges.marked.start)[i].marker);
}

/* The logs are drained first, because the reader must see each birth before the object's node. */
static bool write_snapshot(void)
{
	static uint64_t number;
	struct spool *spool = &capture.spool;
	stack_frames_await();
	HOLD(LOCK_RECORDS);
	if (!output_kinds())
		return false;
	drain_all_logs();
	write_modules();
	struct record record = RECORD(heap, .snapshot = ++number, .marked_bytes = capture.marked);
	if (order->is_for_growth)
		record.kind = RECORD_PEAK; /* a peak record has the same fields */
	if (!order->at_exit && !order->is_for_growth)
		finalizer_cycles_write(&capture.cycles);
	spool_begin(spool, HEAP_BEGIN);
	spool_put(spool, capture.blocks.nodes);
	spool_put(spool, order->at_exit);
	spool_put(spool, capture.young_id);
	spool_put(spool, capture.start);
	(order->is_for_growth ? put_sited_objects : put_objects)(spool);
	put_threads(spool);
	put_labels(spool);
	stack_frames_put(spool);
	const bool failed = spool->failed || capture.blocks.failed || capture.ranges.failed;
	spool_send(spool, &record);
	spool_begin(spool, HEAP_END);
	spool_put(spool, clock_now() - capture.start);
	spool_put(spool, (failed ? HEAP_END_NO_MEMORY : 0U) |
	                         (capture.ranges.found ? 0U : HEAP_END_NO_ROOTS) |
	                         (capture.cycles.doubts ? HEAP_END_CYCLES_UNKNOWN : 0U));
	spool_send(spool, &record);
	if (order->is_for_growth)
		growth_note_snapshot(capture.marked);
	return true;
}

/*
 * Requests a snapshot in the collection that is starting, if the heap may have grown enough. The
 * stack counts as the program's from this frame up, because the frames in between hold the
 * program's saved registers.
 */
static void order_for_growth(void)
{
	static struct order for_growth;
	if (order == &for_growth)
		order = NULL; /* libgc abandoned the collection that this was for */
	if (order || !settings.heap || !output_kinds() || !libgc_is_usable() ||
	    collection_is_hidden() || !growth_may_be_due())
		return;
	for_growth = (struct order){{(uintptr_t)FRAME, 0}, .is_for_growth = true};
	order = &for_growth;
}

void capture_observe(GC_EventType event)
{
	if (event == GC_EVENT_START)
		order_for_growth();
	if (LIKELY(!order) || (!order->begun && event != GC_EVENT_START))
		return;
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
		order->written = capture.scanned && write_snapshot();
		order = NULL;
		clear();
	}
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
