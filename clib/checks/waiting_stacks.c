#include "waiting_stacks.h"

#include "base/activity.h"
#include "base/lock.h"
#include "base/memory.h"
#include "base/readable.h"
#include "base/word_table.h"
#include "fiber_routine.h"
#include "libgc/stack_bottom.h"
#include "short_stack.h"
#include "suspended_walk.h"
#include "trace/modules.h"
#include "trace/output.h"

#include <unistd.h>

enum {
	MOST_GROUPS = 1024,
	MOST_STEPS = 100 * 1000, /* in one inventory, which then takes some tens of milliseconds */
	MOST_PUSHERS = 8,
	/* A thread's handle lies above its stack, beyond its thread-local storage. */
	FARTHEST_HANDLE = 1 << 20,
	DEEPEST_HANDLE = 4096, /* below the end of the mapping */
};

/* Stacks of one size with the same frames. Group 0 has those that could not be walked. */
struct group {
	size_t size;
	struct walked_stack walked;
};

/* A stack and its group. Threads are told apart by their starts only once the world runs again. */
struct member {
	struct span span;
	uint32_t group;
	bool is_fiber;
	uintptr_t routine;         /* of a fiber; may be 0 */
	struct short_stack *start; /* of a thread; may be null */
};

struct thread_start {
	uintptr_t handle;
	struct short_stack stack;
};

static struct region groups, members;
static size_t group_count, member_count;
static const void *pushers[MOST_PUSHERS];
static size_t pusher_count;
/* The records lock guards this. The C library reuses handles, and so their entries too. */
static struct word_table starts = {.entry_words = sizeof(struct thread_start) / sizeof(uintptr_t)};

/*
 * The new thread may already have released the memory that has its handle. During a collection, a
 * thread that has been stopped may hold the records lock.
 */
void waiting_stacks_note_thread(const pthread_t *thread)
{
	struct short_stack stack;
	pthread_t handle = 0;
	if (!short_stack_is_wanted() || lock_is_held() || activity_is_collecting() ||
	    !readable_copy(&(struct span){0}, (uintptr_t)thread, &handle, sizeof handle) || !handle)
		return;
	short_stack_take(&stack);
	HOLD(LOCK_RECORDS);
	struct thread_start *start = word_table_add(&starts, handle);
	if (start)
		start->stack = stack;
}

bool waiting_stacks_come_from(const void *pusher)
{
	for (size_t i = 0; i < pusher_count; i++)
		if (pushers[i] == pusher)
			return true;
	return false;
}

static struct group *group_at(size_t index)
{
	return (struct group *)groups.start + index;
}

/* The newest groups are tried first, since neighbours in a list of fibers tend to be alike. */
static uint32_t group_of(struct span stack, size_t *budget)
{
	for (size_t i = group_count - 1; i > 0; i--)
		if (group_at(i)->size == stack.end - stack.start &&
		    suspended_walk_fits(&group_at(i)->walked, stack))
			return (uint32_t)i;
	if (group_count == MOST_GROUPS ||
	    !suspended_walk(stack, &group_at(group_count)->walked, budget))
		return 0;
	group_at(group_count)->size = stack.end - stack.start;
	return (uint32_t)group_count++;
}

/* The frames that libgc pushed at the top of the collecting thread's stack have since returned. */
static struct span part_to_walk(struct span stack)
{
	return span_contains(stack, FRAME) ? (struct span){(uintptr_t)FRAME, stack.end} : stack;
}

void waiting_stacks_find(struct root_ranges ranges)
{
	const bool is_crystal = stack_was_ever_told_in_collections();
	size_t budget = MOST_STEPS;
	group_count = 1;
	member_count = 0;
	if (!region_reserve(&groups, MOST_GROUPS * sizeof(struct group)) ||
	    !region_reserve(&members, (size_t)(ranges.end - ranges.start) * sizeof(struct member)))
		return;
	FOR_EACH_ROOT(range, ranges)
	{
		if (range->sort < ROOT_PUSHED)
			continue;
		const uint32_t group = group_of(part_to_walk(range->span), &budget);
		const bool is_pushed = range->sort == ROOT_PUSHED;
		if (is_pushed && !group && !waiting_stacks_come_from(range->pusher))
			continue;
		if (is_pushed && !waiting_stacks_come_from(range->pusher) &&
		    pusher_count < MOST_PUSHERS)
			pushers[pusher_count++] = range->pusher;
		range->sort = is_pushed ? ROOT_FIBER : range->sort;
		const bool is_fiber = range->sort == ROOT_FIBER;
		((struct member *)members.start)[member_count++] = (struct member){
		        range->span, group, is_fiber,
		        is_fiber && is_crystal ? fiber_routine(range->span) : 0, NULL};
	}
}

/*
 * Nearly all threads have their handles at the same distance from their stacks. If a thread has
 * registered itself, libgc takes its handle and thread-local storage for a part of its stack.
 */
static struct short_stack *start_of(struct span stack)
{
	static uintptr_t distance;
	const uintptr_t from =
	        stack.end - stack.start > DEEPEST_HANDLE ? stack.end - DEEPEST_HANDLE : stack.start;
	struct thread_start *nearest = word_table_find(&starts, stack.end + distance);
	if (nearest)
		return &nearest->stack;
	for (struct thread_start *each = NULL; (each = word_table_next(&starts, each));)
		if (each->handle - from < (nearest ? nearest->handle - from : FARTHEST_HANDLE))
			nearest = each;
	distance = nearest ? nearest->handle - stack.end : distance;
	return nearest ? &nearest->stack : NULL;
}

static bool belong_together(const struct member *a, const struct member *b)
{
	return a->group == b->group && a->is_fiber == b->is_fiber && a->routine == b->routine &&
	       (a->start == b->start ||
	        (a->start && b->start && memcmp(a->start, b->start, sizeof *a->start) == 0));
}

/* Writes the first member together with all that are like it. Returns the end of the others. */
static struct member *write_like_first(struct member *first, const struct member *end,
                                       uint64_t inventory)
{
	static uintptr_t frames[SHORT_STACK_DEPTH + WALKED_FRAMES];
	const struct member model = *first;
	const struct walked_stack *walked = &group_at(model.group)->walked;
	const size_t start_depth = model.start ? model.start->depth : model.routine != 0,
	             depth = start_depth + walked->depth, page = (size_t)getpagesize();
	struct record record = RECORD_WITH_BYTES(stack_group, frames, depth * sizeof *frames,
	                                         .inventory = inventory, .fibers = model.is_fiber,
	                                         .start_depth = start_depth);
	struct member *rest = first;
	for (const struct member *member = first; member < end; member++) {
		if (!belong_together(member, &model)) {
			*rest++ = *member;
			continue;
		}
		record.stack_group.stacks++;
		record.stack_group.bytes += member->span.end - member->span.start;
		record.stack_group.page_bytes +=
		        wire_stack_pages(member->span.start, member->span.end, page);
	}
	frames[0] = model.routine + 1; /* as if it were a return address */
	if (model.start)
		memcpy(frames, model.start->frames, start_depth * sizeof *frames);
	memcpy(frames + start_depth, walked->frames, walked->depth * sizeof *frames);
	modules_write_for(frames, depth);
	output_write(&record);
	return rest;
}

void waiting_stacks_write(uint64_t inventory)
{
	struct member *first = members.start, *end = member_count ? first + member_count : first;
	for (struct member *member = first; member < end; member++)
		member->start = member->is_fiber ? NULL : start_of(member->span);
	while (first < end)
		end = write_like_first(first, end, inventory);
	member_count = 0;
}
