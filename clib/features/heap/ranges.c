#include "ranges.h"

#include "base/process.h"

#include <pthread.h>
#include <unistd.h>

enum {
	ANCHOR_BYTES = 1 << 20, /* thread-local storage lies between a stack and its anchor */
	CLOCK_THREAD_SHIFT = 3, /* the kernel's clock of a thread has its id above these bits */
};

extern void *__libc_stack_end;

static struct ranges *watched;
static GC_push_other_roots_proc program_push;

static void add_thread(struct ranges *ranges, struct stopped_thread thread)
{
	if (region_reserve(&ranges->threads, (ranges->thread_count + 1) * sizeof thread))
		((struct stopped_thread *)ranges->threads.start)[ranges->thread_count++] = thread;
}

void ranges_note_thread(struct ranges *ranges, pthread_t thread)
{
	clockid_t clock;
	if (pthread_getcpuclockid(thread, &clock) != 0)
		return;
	struct stopped_thread noted = {(uint32_t) ~(clock >> CLOCK_THREAD_SHIFT), thread, ""};
	if (!process_is_sandboxed())
		pthread_getname_np(thread, noted.name, sizeof noted.name);
	add_thread(ranges, noted);
	noted.anchor = (uintptr_t)__libc_stack_end + ANCHOR_BYTES / 2;
	if (noted.id == (uint32_t)getpid())
		add_thread(ranges, noted);
}

static void add_range(struct ranges *ranges, struct range range)
{
	if (region_reserve(&ranges->all, (ranges->count + 1) * sizeof range))
		((struct range *)ranges->all.start)[ranges->count++] = range;
	else
		ranges->failed = true;
}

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

static struct range classify(struct ranges *ranges, struct span span, bool is_static)
{
	const void *start = (const void *)span.start;
	if (libgc_contains(start) || span_contains(libgc.arrays, start))
		return (struct range){span, HEAP_ROOT_COLLECTOR, 0};
	if (span_contains(span, ranges->here)) {
		span.start =
		        ranges->own_stack.start < span.end ? ranges->own_stack.start : span.end;
		return (struct range){span, HEAP_ROOT_STACK, (uint32_t)gettid()};
	}
	if (is_static || module_span(start).end)
		return (struct range){span, HEAP_ROOT_STATIC, 0};
	const uint32_t thread = thread_above(ranges, span.end);
	return (struct range){span, thread ? HEAP_ROOT_STACK : HEAP_ROOT_PUSHED, thread};
}

/* The other entries are objects, which libgc has marked already. */
static void read_entries(struct ranges *ranges, const struct mark_entry *first,
                         const struct mark_entry *last, bool is_static)
{
	for (const struct mark_entry *entry = first; entry <= last; entry++) {
		const struct span span = {entry->start, entry->start + entry->descriptor};
		if (!(entry->descriptor & GC_DS_TAGS) && !libgc.GC_base((void *)entry->start))
			add_range(ranges, classify(ranges, span, is_static));
	}
}

/*
 * Without interior pointers, libgc marks from a stack at once and leaves no entry for it. So it is
 * made to push the stacks a second time, as it would with them, which marks nothing new.
 */
static void push_stacks_again(void)
{
	*libgc.all_interior_pointers = 1;
	program_push();
	*libgc.all_interior_pointers = 0;
}

/* In incremental mode no stack leaves an entry. Our own, at least, is known. */
static void add_own_stack(struct ranges *ranges)
{
	const struct range own = {ranges->own_stack, HEAP_ROOT_STACK, (uint32_t)gettid()};
	for (size_t i = 0; i < ranges->count; i++)
		if (((struct range *)ranges->all.start)[i].thread == own.thread)
			return;
	if (own.span.start < own.span.end)
		add_range(ranges, own);
}

/* It is called again if the mark stack overflows. */
static void push_other_roots(void)
{
	const volatile struct mark_stack *stack = layout_find_mark_stack();
	const struct mark_entry *probe = stack ? stack->top : NULL;
	watched->here = __builtin_frame_address(0);
	watched->count = 0;
	watched->found = stack != NULL;
	if (stack)
		read_entries(watched, stack->base, probe - 1, true);
	for (void *const *word = NULL; (word = layout_next_marked_table(word));)
		add_range(watched, (struct range){{(uintptr_t)word, (uintptr_t)(word + 1)},
		                                  HEAP_ROOT_COLLECTOR,
		                                  0});
	if (program_push)
		program_push();
	if (stack && program_push && libgc.all_interior_pointers && !*libgc.all_interior_pointers) {
		probe = stack->top;
		push_stacks_again();
	}
	if (stack)
		read_entries(watched, probe + 1, stack->top, false);
	add_own_stack(watched);
}

void ranges_begin_watching(struct ranges *ranges)
{
	watched = ranges;
	program_push = libgc.GC_get_push_other_roots();
	libgc.GC_set_push_other_roots(push_other_roots);
}

void ranges_end_watching(void)
{
	if (watched)
		libgc.GC_set_push_other_roots(program_push);
	watched = NULL;
}

void ranges_clear(struct ranges *ranges)
{
	region_release(&ranges->all);
	region_release(&ranges->threads);
	*ranges = (struct ranges){0};
}
