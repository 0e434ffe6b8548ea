#include "division.h"

#include "malloc_areas.h"
#include "pages.h"
#include "runtime_memory.h"

#include <unistd.h>

enum { LARGEST_GUARD = 1 << 20, STACK_GRAIN = 64 * 1024 };

static uint64_t size_of(const GArray *set)
{
	uint64_t sum = 0;
	FOR_EACH_ITEM (const struct range, range, set)
		sum += range->end - range->start;
	return sum;
}

/* Moves what lies in `claimed` from the sorted set `*rest` to the end of `taken`. */
static void take(GArray **rest, GArray *claimed, GArray *taken)
{
	g_autoptr(GArray) all = *rest;
	*rest = ranges_new();
	ranges_merge(claimed);
	const struct range *claim = (const void *)claimed->data, *end = claim + claimed->len;
	FOR_EACH_ITEM (const struct range, range, all) {
		for (uint64_t at = range->start; at < range->end;) {
			while (claim < end && claim->end <= at)
				claim++;
			const bool is_claimed = claim < end && claim->start <= at;
			const uint64_t next =
			        claim == end
			                ? range->end
			                : MIN(is_claimed ? claim->end : claim->start, range->end);
			ranges_extend(is_claimed ? taken : *rest, (struct range){at, next});
			at = next;
		}
	}
}

static void give(struct division *division, enum memory_part part, GArray *claimed)
{
	take(&division->pages[MEMORY_OTHER], claimed, division->pages[part]);
}

/* libgc makes the blocks that it has given back inaccessible too. gcore calls all memory readable.
 */
static bool is_guard(const struct division *division, const struct mapping *mapping)
{
	return !mapping->is_writable && (!mapping->is_readable || division->image->is_core) &&
	       !*mapping->path && mapping->range.end - mapping->range.start <= LARGEST_GUARD &&
	       !(division->heap && range_find(division->heap, mapping->range.end - 1));
}

/* A core file does not show a guard page within a mapping. glibc puts a thread's record above its
 * stack. */
static bool has_thread_of_core(const struct image *image, const struct mapping *mapping)
{
	FOR_EACH_ITEM (const struct image_thread, thread, image->threads)
		if (range_contains(mapping->range, thread->registers.thread_pointer) &&
		    range_contains(mapping->range, registers_stack(&thread->registers)))
			return true;
	return false;
}

/*
 * The stack of a thread or a fiber is the anonymous memory just above a guard. The guard is either
 * a mapping of its own, or since Linux 6.13 a page within the stack's mapping.
 */
static void find_stacks(struct division *division, const GArray *guards)
{
	const struct mapping *previous = NULL;
	const struct range *guard = (const void *)guards->data, *end = guard + guards->len;
	FOR_EACH_ITEM (const struct mapping, mapping, division->image->mappings) {
		const bool can_be_stack =
		        mapping->is_writable && !*mapping->path && !mapping->is_break;
		if (range_contains(mapping->range, division->image->first_stack) ||
		    (can_be_stack && previous && previous->range.end == mapping->range.start &&
		     is_guard(division, previous)) ||
		    (can_be_stack && division->image->is_core &&
		     has_thread_of_core(division->image, mapping)))
			g_array_append_vals(division->stacks, &mapping->range, 1);
		for (; guard < end && guard->start < mapping->range.end; guard++)
			if (can_be_stack)
				g_array_append_vals(
				        division->stacks,
				        &(struct range){guard->end,
				                        guard + 1 < end ? MIN(guard[1].start,
				                                              mapping->range.end)
				                                        : mapping->range.end},
				        1);
		previous = mapping;
	}
}

/*
 * Before Linux 6.7 the kernel may join a stack with the mapping above it. Only a stack of an odd
 * size, with or without its guard page, is searched for malloc's areas.
 */
static void give_stacks(struct division *division, bool only_round)
{
	g_autoptr(GArray) claimed = ranges_new();
	FOR_EACH_ITEM (const struct range, stack, division->stacks) {
		const uint64_t rest = (stack->end - stack->start) % STACK_GRAIN;
		if (!only_round || !rest || rest == STACK_GRAIN - TARGET_PAGE)
			ranges_extend(claimed, *stack);
	}
	give(division, MEMORY_STACKS, claimed);
}

static uint32_t count_stacks(const struct division *division)
{
	uint32_t count = 0;
	const GArray *pages = division->pages[MEMORY_STACKS];
	const struct range *at = (const void *)pages->data, *end = at + pages->len;
	FOR_EACH_ITEM (const struct range, stack, division->stacks) {
		while (at < end && at->end <= stack->start)
			at++;
		count += at < end && at->start < stack->end;
	}
	return count;
}

static GArray *ranges_of_modules(const struct division *division)
{
	const uint64_t page = (uint64_t)getpagesize();
	GArray *ranges = ranges_new();
	FOR_EACH_ITEM (const struct loaded_module, module, division->modules)
		ranges_extend(ranges, (struct range){module->range.start,
		                                     (module->range.end + page - 1) / page * page});
	return ranges;
}

/* The order matters. libgc may have its heap within the break, and malloc may supply a stack. */
static void give_all(struct division *division, GArray *own, const GArray *guards)
{
	g_autoptr(GArray) variables = ranges_of_modules(division), areas = ranges_new();
	give(division, MEMORY_GCLIFE, own);
	if (division->heap)
		give(division, MEMORY_HEAP, division->heap);
	give(division, MEMORY_STATIC, variables);
	malloc_areas_add_break(division->image, division->modules, areas);
	give(division, MEMORY_MALLOC, areas);
	find_stacks(division, guards);
	give_stacks(division, true);
	malloc_areas_search(division->image, division->pages[MEMORY_OTHER], division->searched,
	                    areas);
	give(division, MEMORY_MALLOC, areas);
	give_stacks(division, false);
	ranges_merge(division->pages[MEMORY_STACKS]);
}

bool division_make(struct division *division, struct memory_sample *sample)
{
	struct pages pages;
	const bool is_read = pages_find(&pages, division->image);
	g_autoptr(GArray) own = runtime_memory_own(division->image, division->modules),
	                  own_files = ranges_new();
	for (enum memory_part part = 0; part < MEMORY_PARTS; part++)
		division->pages[part] =
		        part == MEMORY_OTHER ? g_array_copy(pages.private) : ranges_new();
	division->stacks = ranges_new();
	give_all(division, own, pages.guards);
	take(&pages.of_files, own, own_files);
	for (enum memory_part part = 0; part < MEMORY_PARTS; part++)
		sample->bytes[part] = size_of(division->pages[part]);
	sample->bytes[MEMORY_FILES] += size_of(pages.of_files);
	sample->bytes[MEMORY_GCLIFE] += size_of(own_files);
	sample->stack_count = count_stacks(division);
	sample->flags = (division->heap ? 0U : MEMORY_HEAP_UNKNOWN) |
	                (malloc_areas_are_foreign(division->modules) ? MEMORY_MALLOC_UNKNOWN : 0U) |
	                (division->image->is_core ? MEMORY_FROM_CORE : 0U);
	pages_clear(&pages);
	return is_read;
}

void division_clear(struct division *division)
{
	for (enum memory_part part = 0; part < MEMORY_PARTS; part++)
		g_clear_pointer(&division->pages[part], g_array_unref);
	g_clear_pointer(&division->stacks, g_array_unref);
}
