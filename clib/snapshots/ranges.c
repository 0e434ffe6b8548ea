#include "ranges.h"

#include "base/process.h"

#include <pthread.h>

/* The greatest distance from a stack to its anchor. Thread-local storage lies between. */
enum { ANCHOR_BYTES = 1 << 20 };

extern void *__libc_stack_end;

static THREAD_LOCAL struct ranges *watched;
static struct ranges *_Atomic watched_by_any;
static atomic_flag is_noting_mark;
static GC_push_other_roots_proc program_push;

static void add_thread(struct ranges *ranges, struct stopped_thread thread)
{
	if (region_reserve(&ranges->threads, (ranges->thread_count + 1) * sizeof thread))
		((struct stopped_thread *)ranges->threads.start)[ranges->thread_count++] = thread;
	else
		ranges->failed = true;
}

void ranges_note_thread(struct ranges *ranges, pthread_t thread, const char *name)
{
	struct stopped_thread noted = {task_id_of(thread), thread, ""};
	if (!noted.id)
		return;
	stpcpy(noted.name, name);
	add_thread(ranges, noted);
	noted.anchor = (uintptr_t)__libc_stack_end + ANCHOR_BYTES / 2;
	if (noted.id == ranges->process_id)
		add_thread(ranges, noted);
}

void ranges_name_threads(struct ranges *ranges)
{
	struct stopped_thread *threads = ranges->threads.start;
	for (size_t i = 0; i < ranges->thread_count && !process_is_sandboxed(); i++)
		if (!*threads[i].name)
			task_name(threads[i].id, threads[i].name);
}

static void add_range(struct ranges *ranges, struct range range)
{
	if (region_reserve(&ranges->all, (ranges->count + 1) * sizeof range))
		((struct range *)ranges->all.start)[ranges->count++] = range;
	else
		ranges->failed = true;
}

/* Returns the id of the thread whose stack ends at `end`, judging by the nearest anchor, or 0. */
static uint32_t thread_above(const struct ranges *ranges, uintptr_t end)
{
	const struct stopped_thread *threads = ranges->threads.start;
	uintptr_t nearest = ANCHOR_BYTES;
	uint32_t id = 0;
	for (size_t i = 0; i < ranges->thread_count; i++) {
		if (threads[i].anchor - end < nearest) {
			nearest = threads[i].anchor - end;
			id = threads[i].id;
		}
	}
	return id;
}

static struct range classify(const struct ranges *ranges, struct range range, bool is_static)
{
	const void *start = (const void *)range.span.start;
	if (libgc_contains(start) || span_contains(libgc.arrays, start))
		range.kind = HEAP_ROOT_COLLECTOR;
	else if (is_static || module_span(start).end)
		range.kind = HEAP_ROOT_STATIC;
	else if (!range.pusher && (range.thread = thread_above(ranges, range.span.end)))
		range.kind = HEAP_ROOT_STACK;
	else
		range.kind = HEAP_ROOT_PUSHED;
	return range;
}

/*
 * Adds a pushed range. The collecting thread's stack is split in two, because the frames of the
 * collection itself are libgc's data and not the program's.
 */
static void add_pushed(struct ranges *ranges, struct range range, bool is_static)
{
	const struct span span = range.span;
	const uintptr_t border = ranges->own_stack.start;
	if (span.start > border || span.end <= (uintptr_t)__builtin_frame_address(0)) {
		add_range(ranges, classify(ranges, range, is_static));
		return;
	}
	range.kind = HEAP_ROOT_COLLECTOR;
	range.span.end = span.end < border ? span.end : border;
	add_range(ranges, range);
	if (span.end > border)
		add_range(ranges, (struct range){{border, span.end},
		                                 HEAP_ROOT_STACK,
		                                 ranges->own_id,
		                                 NULL,
		                                 range.is_eager,
		                                 range.copy + (border - span.start)});
}

static struct span whole_words(const void *start, const void *end)
{
	return (struct span){((uintptr_t)start + HEAP_WORD - 1) & -(uintptr_t)HEAP_WORD,
	                     (uintptr_t)end & -(uintptr_t)HEAP_WORD};
}

void ranges_note_push(void *start, void *end, const void *caller)
{
	if (watched && start < end && !libgc.GC_base(start))
		add_pushed(watched, (struct range){whole_words(start, end), .pusher = caller},
		           false);
}

void ranges_note_mark(void *address, const void *caller)
{
	struct ranges *ranges = watched_by_any;
	void *object = ranges ? libgc.GC_base(address) : NULL;
	if (!object || libgc.GC_is_marked(object))
		return;
	while (atomic_flag_test_and_set(&is_noting_mark))
		sched_yield();
	if (region_reserve(&ranges->marked, (ranges->marked_count + 1) * sizeof(struct marked)))
		((struct marked *)ranges->marked.start)[ranges->marked_count++] =
		        (struct marked){(uintptr_t)object, caller};
	else
		ranges->failed = true;
	atomic_flag_clear(&is_noting_mark);
}

/* libgc marks from the copy, so that libgc and the snapshot see the same words. */
bool ranges_push_at_once(void *start, void *end, const void *caller)
{
	struct ranges *ranges = watched;
	const struct span span = whole_words(start, end);
	if (!ranges)
		return false;
	ranges->saw_eager_push = true;
	if (span.start >= span.end)
		return true;
	const size_t size = span.end - span.start;
	if (!region_reserve(&ranges->copies, ranges->copied + size)) {
		ranges->failed = true;
		return false;
	}
	char *copy =
	        memcpy((char *)ranges->copies.start + ranges->copied, (void *)span.start, size);
	add_pushed(ranges,
	           (struct range){span,
	                          .pusher = libgc_contains(caller) || runtime_contains(caller)
	                                            ? NULL
	                                            : caller,
	                          .is_eager = true, .copy = ranges->copied},
	           false);
	ranges->copied += size;
	libgc.GC_push_all_eager(copy, copy + size);
	return true;
}

/*
 * Adds the mark stack's entries that are root ranges. The others are objects that are already
 * marked.
 */
static void read_entries(struct ranges *ranges, const struct mark_entry *first,
                         const struct mark_entry *last, bool is_static)
{
	for (const struct mark_entry *entry = first; entry <= last; entry++) {
		const struct span span = {entry->start, entry->start + entry->descriptor};
		if (!(entry->descriptor & GC_DS_TAGS) && !libgc.GC_base((void *)entry->start) &&
		    !runtime_contains((const void *)entry->start))
			add_pushed(ranges, (struct range){.span = span}, is_static);
	}
}

/*
 * When interior pointers are off, libgc marks from each stack immediately. If libgc was linked with
 * -Bsymbolic, that call bypasses the hook on GC_push_all_eager(). So this function has libgc push
 * the stacks again with interior pointers on, which puts them on the mark stack and marks nothing
 * new.
 */
static void push_stacks_again(void)
{
	*libgc.all_interior_pointers = 1;
	program_push();
	*libgc.all_interior_pointers = 0;
}

/*
 * In incremental mode, a libgc that was linked with -Bsymbolic reveals no stack at all. The bounds
 * of the collecting thread's stack are known anyway, so that stack is added if it is missing.
 */
static void add_own_stack(struct ranges *ranges)
{
	const struct range own = {ranges->own_stack, HEAP_ROOT_STACK, .thread = ranges->own_id};
	for (size_t i = 0; i < ranges->count; i++)
		if (((struct range *)ranges->all.start)[i].thread == own.thread)
			return;
	if (own.span.start < own.span.end)
		add_range(ranges, own);
}

/* gclife's GC_push_other_roots callback. libgc calls it again if the mark stack overflows. */
static void push_other_roots(void)
{
	const volatile struct mark_stack *stack = layout_find_mark_stack();
	const struct mark_entry *last = stack ? stack->top : NULL;
	watched->found = stack != NULL;
	if (stack)
		read_entries(watched, stack->base, last, true);
	for (void *const *word = NULL; (word = layout_next_marked_table(word));)
		add_range(watched, (struct range){{(uintptr_t)word, (uintptr_t)(word + 1)},
		                                  .kind = HEAP_ROOT_COLLECTOR});
	if (program_push)
		program_push();
	if (stack && program_push && !watched->saw_eager_push && libgc.all_interior_pointers &&
	    !*libgc.all_interior_pointers) {
		last = stack->top;
		push_stacks_again();
	}
	if (stack)
		read_entries(watched, last + 1, stack->top, false);
	add_own_stack(watched);
}

void ranges_begin_watching(struct ranges *ranges)
{
	watched_by_any = watched = ranges;
	ranges->count = ranges->copied = ranges->marked_count = 0;
	program_push = libgc.GC_get_push_other_roots();
	libgc.GC_set_push_other_roots(push_other_roots);
}

void ranges_end_watching(void)
{
	if (watched)
		libgc.GC_set_push_other_roots(program_push);
	watched_by_any = watched = NULL;
}

void ranges_clear(struct ranges *ranges)
{
	region_release(&ranges->all);
	region_release(&ranges->threads);
	region_release(&ranges->copies);
	region_release(&ranges->marked);
	*ranges = (struct ranges){0};
}
