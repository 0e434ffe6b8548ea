#include "ledger.h"

#include "base/memory.h"
#include "libgc/marks.h"

enum {
	RECENT = 32,           /* most frees are of an object this new, and need no index */
	FEW_HOLES = 16 * 1024, /* not worth closing before the next sweep */
};

static struct {
	struct region entries, ids, details;
	size_t count, holes;
	size_t old;        /* the entries before this have their ids in `ids` */
	uint64_t young_id; /* the id of entry `old` */
	bool keep_details;
} ledger = {.young_id = 1};

/* Chains of positions plus one. Built when first needed after each sweep. */
static struct {
	struct region buckets, links;
	size_t mask, count;
} by_address;

static uintptr_t *entries(void)
{
	return ledger.entries.start;
}

static uint64_t id_at(size_t position)
{
	return position < ledger.old ? ((uint64_t *)ledger.ids.start)[position]
	                             : ledger.young_id + (position - ledger.old);
}

static detail_t *detail_at(size_t position)
{
	return ledger.keep_details ? (detail_t *)ledger.details.start + position : NULL;
}

uint64_t ledger_next_id(void)
{
	return id_at(ledger.count);
}

uint64_t ledger_id(const uintptr_t *entry)
{
	return id_at((size_t)(entry - entries()));
}

detail_t *ledger_detail(const uintptr_t *entry)
{
	return detail_at((size_t)(entry - entries()));
}

size_t ledger_size(void)
{
	return ledger.count;
}

static void settle(size_t count)
{
	ledger.young_id = ledger_next_id();
	ledger.old = ledger.count = count;
	ledger.holes = by_address.count = by_address.mask = 0;
}

void ledger_reset(bool keep_details)
{
	settle(0);
	ledger.keep_details = keep_details;
	region_release(&ledger.entries);
	region_release(&ledger.ids);
	region_release(&ledger.details);
	region_release(&by_address.buckets);
	region_release(&by_address.links);
}

enum test { TEST_NOTHING, TEST_MARK, TEST_FLAG };
enum verdict { DEAD, KEPT, HOLE };

static __attribute__((noinline)) enum verdict judge(uintptr_t entry, enum test test,
                                                    struct marks marks)
{
	if (!entry)
		return HOLE;
	if (entry == LEDGER_RECLAIMED)
		return test == TEST_NOTHING ? KEPT : DEAD;
	if (test == TEST_MARK)
		return entry & LEDGER_MOVING || marks_test(marks, ledger_address(entry)) ? KEPT
		                                                                         : DEAD;
	return test == TEST_FLAG && entry & LEDGER_UNREACHED ? DEAD : KEPT;
}

/*
 * Most of a sweep's time is spent here, on objects whose page is known. Neighbours in the ledger
 * mostly share their fate, but not their page, so that is all that the loop branches on.
 */
static inline __attribute__((always_inline)) size_t
end_of_run(size_t at, size_t limit, enum verdict verdict, enum test test, struct marks marks)
{
	for (const uintptr_t *entry = entries(); at < limit; at++) {
		const struct marks_page *page = marks_page(marks, entry[at]);
		if (LIKELY(page->start == (entry[at] & (~MARKS_PAGE_OFFSET | LEDGER_MOVING)))
		            ? marks_read(page, entry[at]) != (verdict == KEPT)
		            : judge(entry[at], test, marks) != verdict)
			break;
	}
	return at;
}

/* Ids only rise, so a stretch whose ends are as far apart as their ids has no gap. */
static void report_run(size_t first, size_t end, ledger_report *report)
{
	for (size_t stop; first < end; first = stop) {
		stop = id_at(end - 1) - id_at(first) == end - 1 - first ? end : first + 1;
		while (stop < end && id_at(stop) - id_at(first) == stop - first)
			stop++;
		report(id_at(first), stop - first, detail_at(first));
	}
}

/* Only all old ones, or all young. */
static void move_run(size_t first, size_t count, size_t to)
{
	uint64_t *ids = ledger.ids.start;
	const uint64_t first_id = id_at(first);
	for (size_t i = 0; first >= ledger.old && i < count; i++)
		ids[to + i] = first_id + i;
	if (to == first)
		return;
	if (first < ledger.old)
		memmove(ids + to, ids + first, count * sizeof *ids);
	memmove(entries() + to, entries() + first, count * sizeof *entries());
	if (ledger.keep_details)
		memmove(detail_at(to), detail_at(first), count * sizeof(detail_t));
}

static void sweep(enum test test, size_t heap_size, ledger_report *report)
{
	const struct marks marks = marks_begin(heap_size);
	size_t kept = 0;
	for (size_t at = 0, end; at < ledger.count; at = end) {
		const size_t limit = at < ledger.old ? ledger.old : ledger.count;
		const enum verdict verdict = judge(entries()[at], test, marks);
		end = at + 1;
		if (verdict == DEAD && report) {
			end = end_of_run(end, limit, DEAD, test, marks);
			report_run(at, end, report);
		} else if (verdict == KEPT) {
			end = end_of_run(end, limit, KEPT, test, marks);
			move_run(at, end - at, kept);
			kept += end - at;
		}
	}
	settle(kept);
}

void ledger_sweep_unmarked(size_t heap_size, ledger_report *report)
{
	sweep(TEST_MARK, heap_size, report);
}

void ledger_sweep_unreached(ledger_report *report)
{
	sweep(TEST_FLAG, 0, report);
}

bool ledger_add(const uintptr_t *addresses, const detail_t *details, size_t count)
{
	/* A program that frees everything may never collect. */
	if (ledger.holes > FEW_HOLES && ledger.holes > ledger.count / 3)
		sweep(TEST_NOTHING, 0, NULL);
	/* Ids are reserved now so that a sweep cannot fail. */
	size_t total = ledger.count + count, size = total * sizeof(uint64_t);
	if (total >= UINT32_MAX || !region_reserve(&ledger.entries, size) ||
	    !region_reserve(&ledger.ids, size) ||
	    (ledger.keep_details && !region_reserve(&ledger.details, size)))
		return false;
	/* memcpy() would leave addresses in vector registers, which a signal puts on the stack. */
	volatile uintptr_t *entry = entries() + ledger.count;
	size_t holes = 0;
	for (size_t i = 0; i < count; i++) {
		entry[i] = addresses[i];
		holes += !addresses[i];
	}
	ledger.holes += holes;
	if (ledger.keep_details)
		memcpy(detail_at(ledger.count), details, count * sizeof *details);
	ledger.count = total;
	return true;
}

/* Neighbours in a page get neighbouring buckets, which keeps indexing in the cache. */
static uint32_t *bucket_of(uintptr_t entry)
{
	size_t hash = (entry >> 4) + (entry >> 12) * 0x9e3779b1;
	return (uint32_t *)by_address.buckets.start + (hash & by_address.mask);
}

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
	if (!index_catch_up())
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

static uintptr_t *past_holes(size_t position)
{
	while (position < ledger.count && !entries()[position])
		position++;
	return position < ledger.count ? &entries()[position] : NULL;
}

uintptr_t *ledger_next(uintptr_t *entry)
{
	return past_holes((size_t)(entry - entries()) + 1);
}

static size_t position_of(uint64_t id)
{
	size_t low = 0, high = ledger.count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (id_at(middle) < id)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

uintptr_t *ledger_first_from(uint64_t id)
{
	return past_holes(position_of(id));
}

uintptr_t *ledger_find_id(uint64_t id)
{
	size_t i = position_of(id);
	return i < ledger.count && id_at(i) == id && entries()[i] ? &entries()[i] : NULL;
}

void ledger_remove(uintptr_t *entry)
{
	*entry = 0;
	ledger.holes++;
}
