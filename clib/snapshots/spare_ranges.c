#include "spare_ranges.h"

#include "inspect/object_layout.h"
#include "libgc/libgc.h"
#include "libgc/own_process.h"
#include "libgc/stack_bottom.h"

struct spare_range {
	uint32_t node;
	enum heap_container container;
	size_t first, end;
};

/* Of the languages that gclife knows, only Crystal tells libgc of its stacks in that way. */
struct spare_ranges spare_ranges_begin(void)
{
	return (struct spare_ranges){.is_crystal = stack_was_ever_told_in_collections()};
}

static void take(void *data, enum heap_container container, size_t first, size_t end)
{
	struct spare_ranges *ranges = data;
	const struct spare_range range = {ranges->node, container, first, end};
	if (region_reserve(&ranges->all, (ranges->count + 1) * sizeof range))
		((struct spare_range *)ranges->all.start)[ranges->count++] = range;
	else
		ranges->failed = true;
}

/* libgc scans every word of these two kinds, so none of their pages can be protected. */
void spare_ranges_search(struct spare_ranges *ranges, const uintptr_t *words, size_t count,
                         size_t index, struct place target)
{
	const struct storage_pointer pointer = {
	        words, count, index, target.offset, target.block->size, ranges->is_crystal};
	const uintptr_t *storage = (const void *)(words[index] - target.offset);
	const int kind = libgc.GC_get_kind_and_size(storage, NULL);
	ranges->node = target.node;
	if (kind == KIND_NORMAL || kind == KIND_UNCOLLECTABLE)
		spare_find(&own_process, &pointer, storage, take, ranges);
}

void spare_ranges_finish(struct spare_ranges *ranges, struct spool *spool)
{
	const struct spare_range *all = ranges->all.start;
	if (ranges->count)
		spool_begin(spool, HEAP_SPARE);
	for (size_t i = 0; i < ranges->count; i++) {
		spool_advance(spool);
		spool_put(spool, all[i].node);
		spool_put(spool, all[i].container);
		spool_put(spool, all[i].first);
		spool_put(spool, all[i].end - all[i].first);
	}
	spool->failed |= ranges->failed;
	region_release(&ranges->all);
}
