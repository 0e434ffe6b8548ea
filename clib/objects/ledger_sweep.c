#include "ledger_sweep.h"

#include "ledger_index.h"
#include "ledger_table.h"
#include "sample_filter.h"

enum test { TEST_NOTHING, TEST_MARK, TEST_FLAG };
enum verdict { DEAD, KEPT, HOLE };

/* The slow path, for an entry whose mark cannot be read from a page that is already known. */
static __attribute__((noinline)) enum verdict judge(uintptr_t entry, enum test test,
                                                    struct marks marks)
{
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

/* Returns true if `page` has the entry's mark. That is never so for a LEDGER_MOVING entry. */
static inline bool is_on(const struct marks_page *page, uintptr_t entry)
{
	return LIKELY(page->start == (entry & (~MARKS_PAGE_OFFSET | LEDGER_MOVING)));
}

static inline enum verdict verdict_on(const struct sweep *sweep, uintptr_t entry)
{
	const struct marks_page *page = marks_page(sweep->marks, entry);
	return !entry                    ? HOLE
	       : !is_on(page, entry)     ? judge(entry, sweep->test, sweep->marks)
	       : marks_read(page, entry) ? KEPT
	                                 : DEAD;
}

/*
 * Returns the end of a run of unmarked entries on known pages. Nearly every dead object passes
 * through this loop, which makes no calls so that its variables can stay in registers.
 */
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

/*
 * Returns the end of a run of old entries that are still marked, using the saved locations of their
 * marks. Every sweep visits all the old entries, so most survivors pass through this loop.
 */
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

/*
 * Reports dead old entries as runs of consecutive ids. Ids only increase, so a range has no gap if
 * its first and last ids differ by as much as their positions do.
 */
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
			sample_filter_remove(entries() + at, end - at);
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
			sample_filter_remove(entries() + at, end - at);
			sweep->report(id_of_0 + at, end - at, detail_at(at));
		} else if (verdict == KEPT) {
			keep_one(sweep, at, (low_id)(id_of_0 + at), place_for(entry, sweep->marks));
		}
	}
}

static void sweep(enum test test, size_t heap_size, ledger_report *report)
{
	struct sweep sweep = {test, marks_begin(heap_size), report, 0};
	const size_t old_stretches = ledger.stretch_count;
	size_t at = ledger.stretch_count = 0;
	for (size_t i = 0; i < old_stretches; i++) {
		const struct stretch stretch = stretches()[i];
		sweep_old(&sweep, at, stretch);
		ledger_end_stretch(stretch.high_id, sweep.kept);
		at = stretch.end;
	}
	for (size_t end; at < ledger.count; at = end) {
		const uint64_t id = ledger_id_at(at), room = STRETCH_IDS - id % STRETCH_IDS;
		end = room < ledger.count - at ? at + room : ledger.count;
		sweep_young(&sweep, at, end);
		ledger_end_stretch(id - id % STRETCH_IDS, sweep.kept);
	}
	ledger_settle(sweep.kept);
	ledger_index_forget();
}

void ledger_sweep_unmarked(size_t heap_size, ledger_report *report)
{
	sweep(TEST_MARK, heap_size, report);
}

void ledger_sweep_unreached(ledger_report *report)
{
	sweep(TEST_FLAG, 0, report);
}

static void ignore(uint64_t first_id, size_t count, const detail_t *details)
{
	(void)first_id, (void)count, (void)details;
}

void ledger_close_holes(void)
{
	sweep(TEST_NOTHING, 0, ignore);
}
