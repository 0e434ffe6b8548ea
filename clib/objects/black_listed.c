#include "black_listed.h"

#include "ledger.h"
#include "libgc/block_headers.h"
#include "sessions.h"

enum { FEWEST_BLOCKS = 32 };

static bool looks_dropped(const struct block_header *header)
{
	return header && header->kind == GC_I_PTRFREE && !(header->flags & BLOCK_IS_FREE) &&
	       header->size == libgc_block_size() && libgc.GC_is_marked((void *)header->block);
}

static void count_block(const struct block_header *header, void *count)
{
	*(size_t *)count += looks_dropped(header);
}

/* The index of blocks is proved with the help of an object that is in use. */
static bool prove_index(void)
{
	FOR_EACH_ENTRY (entry)
		if (ledger_address(*entry) && !(*entry & LEDGER_MOVING))
			return block_header_of(ledger_address(*entry));
	return false;
}

/* With libgc's debug allocators, the program's address lies a little after the block's start. */
static size_t count_programs_own(void)
{
	enum { LARGEST_HEADER = 256 };
	const uintptr_t mask = libgc_block_size() - 1;
	size_t count = 0;
	FOR_EACH_ENTRY (entry)
		if ((*entry & mask) < LARGEST_HEADER && ledger_address(*entry))
			count += looks_dropped(block_header_of(ledger_address(*entry)));
	return count;
}

/* Dropped blocks add to the pointer-free bytes, so there is no need to look until those grow. */
uint64_t black_listed_bytes(uint64_t atomic_bytes)
{
	static uint64_t least_since_none;
	least_since_none = atomic_bytes < least_since_none ? atomic_bytes : least_since_none;
	if (atomic_bytes < least_since_none + FEWEST_BLOCKS * libgc_block_size() ||
	    !sessions_know_all() || sessions_lineage() != LINEAGE_FIRST || !prove_index())
		return 0;
	size_t count = 0;
	block_headers_visit(count_block, &count);
	const size_t own = count < FEWEST_BLOCKS ? 0 : count_programs_own();
	if (count >= own + FEWEST_BLOCKS)
		return (count - own) * libgc_block_size();
	least_since_none = atomic_bytes;
	return 0;
}
