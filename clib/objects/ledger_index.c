#include "ledger_index.h"

#include "ledger_table.h"

enum {
	/* Most freed objects are among this many newest entries, which are tried first. */
	RECENT = 32,
	/* Indexing an entry takes about as long as comparing this many. */
	COMPARED_FOR_INDEXED = 4,
	INDEXED_AT_ONCE = 32,
	INDEXED_FOR_HIT = 4,
};

/*
 * A chained hash table of the oldest entries, which grows on demand after each sweep. Each bucket
 * and link holds an entry's position plus one, or 0 at the end of a chain.
 */
static struct {
	struct region buckets, links;
	size_t mask, count;
	size_t hits; /* of ledger_find_indexed(), since the index last grew */
} by_address;

void ledger_index_forget(void)
{
	by_address.count = by_address.mask = 0;
}

void ledger_index_release(void)
{
	ledger_index_forget();
	region_release(&by_address.buckets);
	region_release(&by_address.links);
}

/* Neighbouring objects in a page get neighbouring buckets, which saves cache misses. */
static uint32_t *bucket_of(uintptr_t entry)
{
	size_t hash = (entry >> 4) + (entry >> 12) * 0x9e3779b1;
	return (uint32_t *)by_address.buckets.start + (hash & by_address.mask);
}

/* Extends the index to the entries before `end`. Returns false if memory ran out. */
static bool index_up_to(size_t end)
{
	end = end < ledger.count ? end : ledger.count;
	if (end / 2 >= by_address.mask) {
		size_t buckets = 1024;
		while (buckets <= end / 2 + 1)
			buckets *= buckets < ledger.count / 4 ? 4 : 2;
		if (!region_reserve(&by_address.buckets, buckets * sizeof(uint32_t)))
			return false;
		memset(by_address.buckets.start, 0, buckets * sizeof(uint32_t));
		by_address.mask = buckets - 1;
		by_address.count = 0;
	}
	if (!region_reserve(&by_address.links, end * sizeof(uint32_t)))
		return false;
	uint32_t *links = by_address.links.start;
	for (size_t i = by_address.count; i < end; i++) {
		if (!entries()[i])
			continue;
		uint32_t *bucket = bucket_of(entries()[i]);
		links[i] = *bucket;
		*bucket = (uint32_t)i + 1;
	}
	by_address.count = end;
	return true;
}

static bool is_at(uintptr_t entry, const void *address)
{
	return (entry & ~(uintptr_t)(LEDGER_FLAGS - LEDGER_MOVING)) == (uintptr_t)address;
}

static uintptr_t *look_up(const void *address)
{
	uint32_t *links = by_address.links.start;
	for (uint32_t *link = by_address.count ? bucket_of((uintptr_t)address) : NULL;
	     link && *link;) {
		uintptr_t *entry = &entries()[*link - 1];
		if (is_at(*entry, address))
			return entry;
		if (*entry)
			link = &links[*link - 1];
		else
			*link = links[*link - 1];
	}
	return NULL;
}

/* Compares up to `most` of the entries before `*end` that the index lacks, and lowers `*end`. */
static uintptr_t *scan(const void *address, size_t *end, size_t most)
{
	const size_t left = *end > by_address.count ? *end - by_address.count : 0;
	uintptr_t *entry = entries() + *end;
	*end -= most < left ? most : left;
	for (const uintptr_t *last = entries() + *end; entry > last;)
		if (is_at(*--entry, address))
			return entry;
	return NULL;
}

uintptr_t *ledger_find_indexed(const void *address)
{
	uintptr_t *found = look_up(address);
	by_address.hits += found != NULL;
	return found;
}

/*
 * Objects that are looked up tend to be among the newest or the oldest. So the search compares
 * entries from the newest down, and extends the index from the oldest up, with equal effort. A
 * program that frees few objects thus never pays for indexing all of them. One that frees many soon
 * has the whole index, because each hit earns it a few more entries.
 */
uintptr_t *ledger_find(const void *address)
{
	size_t end = ledger.count;
	if (by_address.hits)
		index_up_to(by_address.count + by_address.hits * INDEXED_FOR_HIT);
	by_address.hits = 0;
	uintptr_t *found = address ? scan(address, &end, RECENT) : NULL;
	while (address && !found && !(found = look_up(address)) && end > by_address.count) {
		found = scan(address, &end, (size_t)INDEXED_AT_ONCE * COMPARED_FOR_INDEXED);
		if (!index_up_to(by_address.count + INDEXED_AT_ONCE) && !found)
			return scan(address, &end, SIZE_MAX);
	}
	return found;
}
