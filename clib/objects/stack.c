#include "stack.h"

#include "base/memory.h"
#include "trace/modules.h"
#include "trace/output.h"

enum { FEWEST_SLOTS = 4096 };

const struct stack_index *_Atomic stack_index;
static struct region region; /* holds stack_index */
static uint32_t entry_count;

uint64_t stack_hash(const struct stack_capture *capture)
{
	uint64_t hash = 0;
	for (uint32_t i = capture->depth; i-- > 0;)
		hash = stack_hash_step(hash, capture->frames[i]);
	return hash;
}

static void put(struct stack_index *index, uint32_t number, uint64_t hash, uint64_t site_plus_one)
{
	struct stack_entry *entry = &stack_entries(index, index->mask)[number];
	POKE(entry->rest, hash ^ site_plus_one);
	POKE(entry->site_plus_one, site_plus_one);
	size_t slot = hash & index->mask;
	while (PEEK(index->slots[slot]))
		slot = (slot + 1) & index->mask;
	atomic_store_explicit(&index->slots[slot], number, memory_order_release);
}

/*
 * Replaces the index with a larger one. The old index is zeroed but stays mapped, because another
 * thread may still be reading it.
 */
static bool grow(void)
{
	const struct stack_index *former = region.start;
	const size_t slots = former ? 4 * (former->mask + 1) : FEWEST_SLOTS;
	struct region larger = {0};
	if (slots > UINT32_MAX ||
	    !region_reserve(&larger, sizeof *former + slots * sizeof *former->slots +
	                                     slots / 2 * sizeof(struct stack_entry)))
		return false;
	struct stack_index *index = larger.start;
	index->mask = slots - 1;
	for (uint32_t i = 1; former && i <= entry_count; i++) {
		const struct stack_entry *entry = &stack_entries(former, former->mask)[i];
		put(index, i, entry->rest ^ entry->site_plus_one, entry->site_plus_one);
	}
	stack_index = index;
	region_clear(&region);
	region = larger;
	return true;
}

bool stack_set_site(uint64_t hash, uint32_t site)
{
	if (stack_site(hash, &(uint32_t){UINT32_MAX}) != STACK_NO_SITE)
		return true;
	if ((!region.start || entry_count == stack_index->mask / 2) && !grow())
		return false;
	put(region.start, ++entry_count, hash, (uint64_t)site + 1);
	return true;
}

uint32_t stack_write(const struct stack_capture *capture)
{
	static uint32_t stack_count;
	modules_write_for(capture->frames, capture->depth);
	output_write(&RECORD_WITH_BYTES(stack, capture->frames,
	                                capture->depth * sizeof *capture->frames,
	                                .stack_id = ++stack_count, .truncated = capture->is_cut));
	return stack_count;
}

void stack_forget_all(void)
{
	if (!entry_count)
		return;
	const size_t mask = stack_index->mask;
	region_clear(&region);
	((struct stack_index *)region.start)->mask = mask;
	entry_count = 0;
}
