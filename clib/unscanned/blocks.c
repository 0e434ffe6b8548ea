#include "blocks.h"

#include "base/runtime.h"
#include "kernel.h"
#include "kernel_memory.h"

/* With linear probing. */
static struct unscanned *slots;
static size_t capacity, count;

static size_t home_of(const void *start)
{
	return hash_mix(0, (uintptr_t)start) & (capacity - 1);
}

static struct unscanned *slot_for(const void *start)
{
	size_t i = home_of(start);
	while (slots[i].start && slots[i].start != start)
		i = (i + 1) & (capacity - 1);
	return &slots[i];
}

static bool grow(void)
{
	struct unscanned *const former = slots;
	const size_t former_capacity = capacity, wanted = capacity ? 2 * capacity : 1024;
	struct unscanned *larger = kernel_memory_take(wanted * sizeof *slots);
	if (!larger)
		return false;
	slots = larger;
	capacity = wanted;
	for (size_t i = 0; i < former_capacity; i++)
		if (former[i].start)
			*slot_for(former[i].start) = former[i];
	if (former)
		kernel_call(SYS_munmap, former, former_capacity * sizeof *slots);
	return true;
}

void blocks_add(struct unscanned block)
{
	if (2 * count >= capacity && !grow())
		return;
	struct unscanned *slot = slot_for(block.start);
	count += !slot->start;
	*slot = block;
}

/* The entries after the hole move up into it, if it still lies on the way to them. */
struct unscanned blocks_remove(const void *start)
{
	struct unscanned *slot = capacity ? slot_for(start) : NULL;
	if (!slot || !slot->start)
		return (struct unscanned){0};
	const struct unscanned removed = *slot;
	const size_t mask = capacity - 1;
	size_t hole = (size_t)(slot - slots);
	for (size_t i = (hole + 1) & mask; slots[i].start; i = (i + 1) & mask)
		if (((i - home_of(slots[i].start)) & mask) >= ((i - hole) & mask)) {
			slots[hole] = slots[i];
			hole = i;
		}
	slots[hole].start = NULL;
	count--;
	return removed;
}

void blocks_visit(unscanned_visitor *visit, void *data)
{
	for (size_t i = 0; i < capacity; i++)
		if (slots[i].start)
			visit(&slots[i], data);
}
