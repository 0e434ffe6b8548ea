#include "sparse_blocks.h"

#include "libgc/libgc.h"
#include "objects/ledger.h"
#include "trace/output.h"

enum { LEAST_PINNED = 4 << 20 };

struct search {
	size_t block_size;
	const void *first; /* the current block's first survivor */
	size_t size, survivors;
	uint32_t count;
};

static struct wire_sparse_block rows[RECORD_BYTES / sizeof(struct wire_sparse_block)];

static void write_rows(struct search *search)
{
	if (search->count)
		output_write(&RECORD_WITH_BYTES(sparse_blocks, rows, search->count * sizeof *rows,
		                                .number = output_collections()));
	search->count = 0;
}

static void end_block(struct search *search)
{
	if (!search->first || search->size * search->survivors * 2 >= search->block_size)
		return;
	const uintptr_t *entry = ledger_find(search->first);
	rows[search->count] = (struct wire_sparse_block){
	        entry ? ledger_id(entry) : 0, (uint16_t)search->size, (uint16_t)search->survivors,
	        (uint32_t)search->block_size};
	if (++search->count == sizeof rows / sizeof *rows)
		write_rows(search);
}

/* libgc enumerates all the objects of one block before it moves to the next. */
static void add_survivor(void *object, size_t size, void *data)
{
	struct search *search = data;
	if (((uintptr_t)object ^ (uintptr_t)search->first) >= search->block_size) {
		end_block(search);
		*search = (struct search){search->block_size, object, size, 0, search->count};
	}
	search->survivors++;
}

/*
 * `pinned` is the unused space in the blocks that are in use. Once it is large, a report is due
 * each time it has grown by half since the last report, or has grown by 2% and levelled off.
 */
static bool is_due(const struct collection *collection)
{
	static uint64_t last, reported;
	const uint64_t blocks = collection->heap_size - collection->free_bytes,
	               used = collection->state.scanned_bytes + collection->state.atomic_bytes,
	               pinned = blocks > used ? blocks - used : 0, before = last;
	last = pinned;
	if (pinned < LEAST_PINNED || pinned < 2 * used ||
	    collection->state.flags & WIRE_COLLECTOR_USE_UNKNOWN ||
	    pinned < reported + (pinned <= before + before / 100 ? reported / 50 : reported / 2))
		return false;
	reported = pinned;
	return true;
}

void sparse_blocks_report(const struct collection *collection)
{
	if (!output_kinds() || !is_due(collection))
		return;
	struct search search = {.block_size = libgc_block_size()};
	libgc.GC_enumerate_reachable_objects_inner(add_survivor, &search);
	end_block(&search);
	write_rows(&search);
}
