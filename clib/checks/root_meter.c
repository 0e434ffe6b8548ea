#include "root_meter.h"

#include "base/lock.h"
#include "base/memory.h"
#include "large_roots.h"
#include "libgc/layout.h"
#include "libgc/stack_bottom.h"
#include "objects/collection.h"
#include "snapshots/copy.h"
#include "trace/output.h"
#include "waiting_stacks.h"

enum {
	LEAST_STACKS = 8,
	LEAST_LARGE_ROOTS = 2 << 20,
	LEAST_CHANGE = 16 * 1024, /* in bytes; it must also be a sixteenth of the figure */
	LONGEST_SILENCE = 64,     /* in collections, for a session that overwrites old events */
	/* libgc pushes a thread's stack in sections, around each part that GC_do_blocking() ran. */
	WIDEST_GAP_IN_STACK = 4096,
	NEAR_OWN_FRAME = 64 * 1024,
};

struct totals {
	uint64_t bytes[ROOT_SORTS], counts[ROOT_SORTS];
};

static THREAD_LOCAL bool is_watching;
static GC_push_other_roots_proc program_push;
static bool is_installed;

static struct {
	struct region region;
	size_t count;
	bool is_measured, has_failed;
} found;

/* What this process has written since its output was opened. */
static struct {
	uint32_t epoch;
	uint64_t collections, silence, inventories;
	struct totals totals, at_inventory;
	bool has_inventory; /* one is waiting to be written */
} told;

struct root_ranges root_meter_ranges(void)
{
	struct root_range *start = found.region.start;
	return (struct root_ranges){start, start ? start + found.count : NULL};
}

static void add(struct root_range range)
{
	struct root_range *last = found.count ? root_meter_ranges().end - 1 : NULL;
	if (range.span.start >= range.span.end)
		return;
	if (last && last->sort == ROOT_THREAD && range.sort == ROOT_THREAD &&
	    range.span.start - last->span.end < WIDEST_GAP_IN_STACK)
		last->span.end = range.span.end;
	else if (region_reserve(&found.region, (found.count + 1) * sizeof range))
		((struct root_range *)found.region.start)[found.count++] = range;
	else
		found.has_failed = true;
}

static struct span whole_words(uintptr_t start, uintptr_t end)
{
	return (struct span){(start + sizeof start - 1) & -sizeof start, end & -sizeof end};
}

/* What libgc itself pushes without marking at once is read from the mark stack instead. */
void root_meter_note_push(const void *start, const void *end, const void *caller, bool is_eager)
{
	if (!is_watching || (!is_eager && libgc_contains(caller)))
		return;
	add((struct root_range){whole_words((uintptr_t)start, (uintptr_t)end),
	                        runtime_contains(caller) ? NULL : caller,
	                        libgc_contains(caller) ? ROOT_THREAD : ROOT_PUSHED, is_eager});
}

static bool is_root(const struct mark_entry *entry)
{
	return !(entry->descriptor & GC_DS_TAGS) && !libgc.GC_base((void *)entry->start) &&
	       !runtime_contains((const void *)entry->start);
}

static void add_entry(const struct mark_entry *entry, enum root_sort outside_modules)
{
	const bool is_static = module_span((const void *)entry->start).end;
	add((struct root_range){{entry->start, entry->start + entry->descriptor},
	                        .sort = is_static ? ROOT_STATIC : outside_modules});
}

/* A libgc without thread support pushes its one stack together with the static roots. */
static void add_static_roots(const struct mark_entry *first, const struct mark_entry *last)
{
	const uintptr_t near = libgc.GC_thread_is_registered ? 0 : NEAR_OWN_FRAME;
	for (const struct mark_entry *entry = first; entry <= last; entry++)
		if (is_root(entry))
			add_entry(entry, entry->start - ((uintptr_t)FRAME - near) < 2 * near
			                         ? ROOT_THREAD
			                         : ROOT_REGISTERED);
}

/* The hooks have noted the program's own entries, in the same order, from the index `noted` on. */
static void add_thread_stacks(const struct mark_entry *first, const struct mark_entry *last,
                              size_t noted)
{
	const size_t end = found.count;
	for (const struct mark_entry *entry = first; entry <= last; entry++) {
		const struct root_range *ranges = found.region.start;
		while (noted < end && ranges[noted].is_eager)
			noted++;
		if (noted < end && ranges[noted].span.start == entry->start)
			noted++;
		else if (is_root(entry))
			add_entry(entry, ROOT_THREAD);
	}
}

static void push_other_roots(void);

/* If the program has put a callback of its own on top meanwhile, this one must stay in the chain.
 */
void root_meter_remove_callback(void)
{
	if (is_installed && libgc.GC_get_push_other_roots() == push_other_roots) {
		libgc.GC_set_push_other_roots(program_push);
		is_installed = false;
	}
}

/*
 * The callback removes itself first. libgc pushes all roots again if its mark stack overflows, and
 * they must count only once.
 */
static void push_other_roots(void)
{
	const volatile struct mark_stack *stack = is_watching ? layout_find_mark_stack() : NULL;
	const struct mark_entry *last_static = stack ? stack->top : NULL;
	root_meter_remove_callback();
	if (stack)
		add_static_roots(stack->base, last_static);
	const size_t noted = found.count;
	if (program_push)
		program_push();
	is_watching = false;
	if (stack)
		add_thread_stacks(last_static + 1, stack->top, noted);
	found.is_measured = stack && !found.has_failed;
}

static void begin_marking(void)
{
	found.count = 0;
	found.is_measured = found.has_failed = false;
	if (!output_kinds() || copy_is_this_process())
		return;
	if (told.epoch != output_epoch())
		told = (__typeof__(told)){output_epoch(), .inventories = told.inventories};
	is_watching = true;
	if (is_installed)
		return;
	program_push = libgc.GC_get_push_other_roots();
	libgc.GC_set_push_other_roots(push_other_roots);
	is_installed = true;
}

/* It is known only from an inventory which of the program's pushes are the stacks of fibers. */
static struct totals count_ranges(void)
{
	struct totals totals = {0};
	const bool pushes_only_fibers = found.count && stack_was_ever_told_in_collections();
	FOR_EACH_ROOT(range, root_meter_ranges())
	{
		if (range->sort == ROOT_PUSHED &&
		    (pushes_only_fibers || waiting_stacks_come_from(range->pusher)))
			range->sort = ROOT_FIBER;
		totals.bytes[range->sort] += root_range_size(range);
		totals.counts[range->sort]++;
	}
	return totals;
}

/* Whether two figures differ by more than `least`, and by more than that part of the earlier one.
 */
static bool differs(uint64_t now, uint64_t before, uint64_t least, unsigned part)
{
	const uint64_t change = now > before ? now - before : before - now;
	return change > least && change > before / part;
}

static uint64_t possible_stacks(const uint64_t *figures)
{
	return figures[ROOT_THREAD] + figures[ROOT_FIBER] + figures[ROOT_PUSHED];
}

static uint64_t other_roots(const uint64_t *figures)
{
	return figures[ROOT_STATIC] + figures[ROOT_REGISTERED] + figures[ROOT_PUSHED];
}

static bool has_grown(uint64_t now, uint64_t before)
{
	return now > before + before / 2;
}

/*
 * The sizes of the inventories for growth form a geometric series. Those for the passing of time,
 * which see what the roots have come to hold, double their distance each time.
 */
static bool is_inventory_due(const struct totals *now)
{
	const struct totals *before = &told.at_inventory;
	if (possible_stacks(now->counts) < LEAST_STACKS &&
	    other_roots(now->bytes) < LEAST_LARGE_ROOTS)
		return false;
	return collection_is_hidden() || !(told.collections & (told.collections - 1)) ||
	       has_grown(possible_stacks(now->counts), possible_stacks(before->counts)) ||
	       has_grown(possible_stacks(now->bytes), possible_stacks(before->bytes)) ||
	       has_grown(other_roots(now->bytes), other_roots(before->bytes));
}

/* The world is still stopped, so no stack changes and no range is unmapped. */
static void end_marking(void)
{
	if (!found.is_measured)
		return;
	told.collections++;
	const struct totals totals = count_ranges();
	if (!(told.has_inventory = is_inventory_due(&totals)))
		return;
	told.at_inventory = totals;
	waiting_stacks_find(root_meter_ranges());
	large_roots_find(root_meter_ranges());
}

static bool is_news(const struct totals *now)
{
	bool has_changed = told.collections == 1 || told.has_inventory || collection_is_hidden();
	for (enum root_sort sort = 0; sort < ROOT_SORTS; sort++)
		has_changed |=
		        differs(now->bytes[sort], told.totals.bytes[sort], LEAST_CHANGE, 16) ||
		        (sort >= ROOT_THREAD &&
		         differs(now->counts[sort], told.totals.counts[sort], 0, 16));
	return has_changed || ++told.silence >= LONGEST_SILENCE;
}

static void write_measures(void)
{
	const struct totals now = count_ranges();
	if (!is_news(&now))
		return;
	HOLD(LOCK_RECORDS);
	told.totals = now;
	told.silence = 0;
	output_write(&RECORD(roots, .static_bytes = now.bytes[ROOT_STATIC],
	                     .registered_bytes = now.bytes[ROOT_REGISTERED],
	                     .pushed_bytes = now.bytes[ROOT_PUSHED],
	                     .threads = now.counts[ROOT_THREAD],
	                     .thread_bytes = now.bytes[ROOT_THREAD],
	                     .fibers = now.counts[ROOT_FIBER], .fiber_bytes = now.bytes[ROOT_FIBER],
	                     .inventory = told.has_inventory ? ++told.inventories : 0));
	if (!told.has_inventory)
		return;
	waiting_stacks_write(told.inventories);
	large_roots_write(told.inventories);
}

void root_meter_observe(GC_EventType event)
{
	if (event == GC_EVENT_MARK_START) {
		begin_marking();
	} else if (event == GC_EVENT_MARK_END || event == GC_EVENT_PRE_START_WORLD) {
		is_watching = false;
	}
	if (event == GC_EVENT_MARK_END)
		end_marking();
	if (event == GC_EVENT_RECLAIM_START && found.is_measured)
		write_measures();
}
