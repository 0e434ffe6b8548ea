#include "ledger_index.h"

#include "ledger_table.h"

enum {
	/* Most freed objects are among this many newest entries, which are tried first. */
	RECENT = 32,
	/*
	 * The index is built only after this many linear searches since the last sweep, because so
	 * few do not justify its cost.
	 */
	FEW_SEARCHES = 2,
};

/*
 * A chained hash table, which is built on demand after each sweep. Each bucket and link holds an
 * entry's position plus one, or 0 at the end of a chain.
 */
static struct {
	struct region buckets, links;
	size_t mask, count, searches;
} by_address;

void ledger_index_forget(void)
{
	by_address.count = by_address.mask = by_address.searches = 0;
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

/* Indexes the entries that were added since the last call. Returns false if memory ran out. */
static bool index_catch_up(void)
{
	if (ledger.count / 2 >= by_address.mask) {
		size_t buckets = 1024;
		while (buckets <= ledger.count / 2 + 1)
			buckets *= 2;
		if (!region_reserve(&by_address.buckets, buckets * sizeof(uint32_t)))
			return false;
		memset(by_address.buckets.start, 0, buckets * sizeof(uint32_t));
		by_address.mask = buckets - 1;
		by_address.count = 0;
	}
	if (!region_reserve(&by_address.links, ledger.count * sizeof(uint32_t)))
		return false;
	uint32_t *links = by_address.links.start;
	for (size_t i = by_address.count; i < ledger.count; i++) {
		if (!entries()[i])
			continue;
		uint32_t *bucket = bucket_of(entries()[i]);
		links[i] = *bucket;
		*bucket = (uint32_t)i + 1;
	}
	by_address.count = ledger.count;
	return true;
}

static bool is_at(uintptr_t entry, const void *address)
{
	return ledger_address(entry) == address && !(entry & LEDGER_MOVING);
}

static uintptr_t *scan(const void *address, size_t most)
{
	for (size_t i = ledger.count; i > 0 && ledger.count - i < most; i--)
		if (is_at(entries()[i - 1], address))
			return &entries()[i - 1];
	return NULL;
}

uintptr_t *ledger_find(const void *address)
{
	if (!address)
		return NULL;
	uintptr_t *recent = scan(address, RECENT);
	if (recent || ledger.count <= RECENT)
		return recent;
	if (++by_address.searches <= FEW_SEARCHES || !index_catch_up())
		return scan(address, ledger.count);
	uint32_t *links = by_address.links.start;
	for (uint32_t *link = bucket_of((uintptr_t)address); *link;) {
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
