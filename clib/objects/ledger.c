#include "ledger.h"

#include "base/memory.h"
#include "libgc/marks.h"

enum {
	RECENT = 32,           /* most frees are of an object this new, and need no index */
	FEW_SEARCHES = 2,      /* between two sweeps, which are not worth an index either */
	FEW_HOLES = 16 * 1024, /* not worth closing before the next sweep */
};

/* Old entries whose ids differ only in their low bits. */
typedef uint16_t low_id;
enum { STRETCH_IDS = UINT16_MAX + 1 };

struct stretch {
	uint64_t high_id;
	size_t end;
};

static struct {
	struct region entries, details;
	struct region low_ids, places; /* of the old entries */
	struct region stretches;
	size_t count, holes, stretch_count;
	size_t old;        /* the entries before this have outlived a sweep */
	uint64_t young_id; /* the id of entry `old` */
	bool keep_details;
} ledger = {.young_id = 1};

/* Chains of positions plus one. Built when first needed after each sweep. */
static struct {
	struct region buckets, links;
	size_t mask, count, searches;
} by_address;

static uintptr_t *entries(void)
{
	return ledger.entries.start;
}

static low_id *low_ids(void)
{
	return ledger.low_ids.start;
}

static marks_place *places(void)
{
	return ledger.places.start;
}

static struct stretch *stretches(void)
{
	return ledger.stretches.start;
}

/* Most callers go through the entries in order. */
static const struct stretch *stretch_at(size_t position)
{
	static size_t last;
	if (last < ledger.stretch_count && position < stretches()[last].end &&
	    (!last || position >= stretches()[last - 1].end))
		return &stretches()[last];
	last = 0;
	for (size_t high = ledger.stretch_count; last < high;) {
		const size_t middle = last + (high - last) / 2;
		if (stretches()[middle].end <= position)
			last = middle + 1;
		else
			high = middle;
	}
	return &stretches()[last];
}

static uint64_t id_at(size_t position)
{
	return position < ledger.old ? stretch_at(position)->high_id + low_ids()[position]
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
	ledger.holes = by_address.count = by_address.mask = by_address.searches = 0;
}

void ledger_reset(bool keep_details)
{
	settle(0);
	ledger.stretch_count = 0;
	ledger.keep_details = keep_details;
	region_release(&ledger.entries);
	region_release(&ledger.low_ids);
	region_release(&ledger.places);
	region_release(&ledger.stretches);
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

struct sweep {
	enum test test;
	struct marks marks;
	ledger_report *report;
	size_t kept;
};

static inline bool is_on(const struct marks_page *page, uintptr_t entry)
{
	return LIKELY(page->start == (entry & (~MARKS_PAGE_OFFSET | LEDGER_MOVING)));
}

static inline enum verdict verdict_on(const struct sweep *sweep, uintptr_t entry)
{
	const struct marks_page *page = marks_page(sweep->marks, entry);
	return !is_on(page, entry)       ? judge(entry, sweep->test, sweep->marks)
	       : marks_read(page, entry) ? KEPT
	                                 : DEAD;
}

/* Nearly all that die pass here. It makes no call, and so keeps all that it needs in registers. */
static __attribute__((noinline)) size_t end_of_unmarked(size_t at, size_t limit,
                                                        const struct marks *known)
{
	const struct marks marks = *known;
	for (const uintptr_t *entry = entries(); at < limit; at++) {
		const struct marks_page *page = marks_page(marks, entry[at]);
		if (!is_on(page, entry[at]) || marks_read(page, entry[at]))
			break;
	}
	return at;
}

static size_t end_of_dead(const struct sweep *sweep, size_t at, size_t limit)
{
	while ((at = end_of_unmarked(at, limit, &sweep->marks)) < limit &&
	       verdict_on(sweep, entries()[at]) == DEAD)
		at++;
	return at;
}

/* Every sweep passes all the old entries, so most of its objects are here. */
static size_t end_of_marked(size_t at, size_t limit)
{
	const char *mark = marks_origin();
	const marks_place *place = places();
	while (at + 4 <= limit &&
	       mark[place[at]] & mark[place[at + 1]] & mark[place[at + 2]] & mark[place[at + 3]])
		at += 4;
	while (at < limit && mark[place[at]])
		at++;
	return at;
}

/* Ids only rise, so entries that are as far apart as their ids have no gap. */
static void report_old(size_t first, size_t end, uint64_t high_id, ledger_report *report)
{
	const low_id *id = low_ids();
	for (size_t stop; first < end; first = stop) {
		stop = (size_t)(id[end - 1] - id[first]) == end - 1 - first ? end : first + 1;
		while (stop < end && (size_t)(id[stop] - id[first]) == stop - first)
			stop++;
		report(high_id + id[first], stop - first, detail_at(first));
	}
}

static inline void keep_one(struct sweep *sweep, size_t at, low_id id, marks_place place)
{
	const size_t to = sweep->kept++;
	entries()[to] = entries()[at];
	low_ids()[to] = id;
	places()[to] = place;
	if (ledger.keep_details)
		*detail_at(to) = *detail_at(at);
}

static void keep_old(struct sweep *sweep, size_t first, size_t count)
{
	const size_t to = sweep->kept;
	sweep->kept += count;
	if (to == first || !count)
		return;
	memmove(entries() + to, entries() + first, count * sizeof *entries());
	memmove(low_ids() + to, low_ids() + first, count * sizeof *low_ids());
	memmove(places() + to, places() + first, count * sizeof *places());
	if (ledger.keep_details)
		memmove(detail_at(to), detail_at(first), count * sizeof(detail_t));
}

static marks_place place_for(uintptr_t entry, struct marks marks)
{
	return entry & LEDGER_MOVING ? 0 : marks_place_of(marks, entry);
}

static void sweep_old(struct sweep *sweep, size_t at, struct stretch stretch)
{
	for (size_t end; at < stretch.end; at = end) {
		end = sweep->test == TEST_MARK ? end_of_marked(at, stretch.end) : at;
		keep_old(sweep, at, end - at);
		if ((at = end++) == stretch.end)
			return;
		const enum verdict verdict = verdict_on(sweep, entries()[at]);
		if (verdict == DEAD) {
			end = end_of_dead(sweep, end, stretch.end);
			report_old(at, end, stretch.high_id, sweep->report);
		} else if (verdict == KEPT) {
			keep_one(sweep, at, low_ids()[at],
			         sweep->test == TEST_MARK ? place_for(entries()[at], sweep->marks)
			                                  : places()[at]);
		}
	}
}

static void sweep_young(struct sweep *sweep, size_t at, size_t limit)
{
	const uint64_t id_of_0 = ledger.young_id - ledger.old;
	for (size_t end; at < limit; at = end) {
		const uintptr_t entry = entries()[at];
		const enum verdict verdict = verdict_on(sweep, entry);
		end = at + 1;
		if (verdict == DEAD) {
			end = end_of_dead(sweep, end, limit);
			sweep->report(id_of_0 + at, end - at, detail_at(at));
		} else if (verdict == KEPT) {
			keep_one(sweep, at, (low_id)(id_of_0 + at), place_for(entry, sweep->marks));
		}
	}
}

/* The entries that were kept since the last call have this in common. */
static void end_stretch(uint64_t high_id, size_t end)
{
	struct stretch *last = ledger.stretch_count ? &stretches()[ledger.stretch_count - 1] : NULL;
	if (last && last->high_id == high_id)
		last->end = end;
	else if (end > (last ? last->end : 0))
		stretches()[ledger.stretch_count++] = (struct stretch){high_id, end};
}

static void sweep(enum test test, size_t heap_size, ledger_report *report)
{
	struct sweep sweep = {test, marks_begin(heap_size), report, 0};
	const size_t old_stretches = ledger.stretch_count;
	size_t at = ledger.stretch_count = 0;
	for (size_t i = 0; i < old_stretches; i++) {
		const struct stretch stretch = stretches()[i];
		sweep_old(&sweep, at, stretch);
		end_stretch(stretch.high_id, sweep.kept);
		at = stretch.end;
	}
	for (size_t end; at < ledger.count; at = end) {
		const uint64_t id = id_at(at), room = STRETCH_IDS - id % STRETCH_IDS;
		end = room < ledger.count - at ? at + room : ledger.count;
		sweep_young(&sweep, at, end);
		end_stretch(id - id % STRETCH_IDS, sweep.kept);
	}
	settle(sweep.kept);
}

void ledger_sweep_unmarked(size_t heap_size, ledger_report *report)
{
	sweep(TEST_MARK, heap_size, report);
}

void ledger_sweep_unreached(ledger_report *report)
{
	sweep(TEST_FLAG, 0, report);
}

/* What a sweep needs is reserved now, so that it cannot fail. */
static bool reserve(size_t count)
{
	const size_t stretch_count = ledger.stretch_count + (count - ledger.old) / STRETCH_IDS + 2;
	return count < UINT32_MAX && region_reserve(&ledger.entries, count * sizeof *entries()) &&
	       region_reserve(&ledger.low_ids, count * sizeof *low_ids()) &&
	       region_reserve(&ledger.places, count * sizeof *places()) &&
	       region_reserve(&ledger.stretches, stretch_count * sizeof *stretches()) &&
	       (!ledger.keep_details || region_reserve(&ledger.details, count * sizeof(detail_t)));
}

bool ledger_add(const uintptr_t *addresses, const detail_t *details, size_t count, size_t holes)
{
	/* A program that frees everything may never collect. */
	if (ledger.holes > FEW_HOLES && ledger.holes > ledger.count / 3)
		sweep(TEST_NOTHING, 0, NULL);
	if (!reserve(ledger.count + count))
		return false;
	/* memcpy() would leave addresses in vector registers, which a signal puts on the stack. */
	volatile uintptr_t *entry = entries() + ledger.count;
#pragma GCC unroll 8
	for (size_t i = 0; i < count; i++)
		entry[i] = addresses[i];
	if (ledger.keep_details)
		memcpy(detail_at(ledger.count), details, count * sizeof *details);
	ledger.holes += holes;
	ledger.count += count;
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
	if (id >= ledger.young_id)
		return id < ledger_next_id() ? ledger.old + (id - ledger.young_id) : ledger.count;
	size_t low = 0, high = ledger.old;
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
	if (entry < entries() + ledger.old)
		places()[entry - entries()] = 0;
	*entry = 0;
	ledger.holes++;
}
