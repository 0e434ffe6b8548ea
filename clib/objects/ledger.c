#include "ledger.h"

#include "ledger_index.h"
#include "ledger_sweep.h"
#include "ledger_table.h"
#include "sample_filter.h"

enum { FEW_HOLES = 16 * 1024 }; /* so few holes can wait for the next sweep */

void ledger_reset(bool keep_details)
{
	ledger_settle(0);
	ledger.stretch_count = 0;
	ledger.keep_details = keep_details;
	region_release(&ledger.entries);
	region_release(&ledger.low_ids);
	region_release(&ledger.places);
	region_release(&ledger.stretches);
	region_release(&ledger.details);
	ledger_index_release();
	sample_filter_clear();
}

/*
 * Also reserves the memory that a sweep of `count` entries will need, so that a sweep cannot fail.
 */
static bool reserve(size_t count)
{
	const size_t stretch_count = ledger.stretch_count + (count - ledger.old) / STRETCH_IDS + 2;
	return count < LEDGER_LIMIT && region_reserve(&ledger.entries, count * sizeof *entries()) &&
	       region_reserve(&ledger.low_ids, count * sizeof *low_ids()) &&
	       region_reserve(&ledger.places, count * sizeof *places()) &&
	       region_reserve(&ledger.stretches, stretch_count * sizeof *stretches()) &&
	       (!ledger.keep_details || region_reserve(&ledger.details, count * sizeof(detail_t)));
}

static void make_old(size_t position, uint64_t id)
{
	low_ids()[position] = (low_id)id;
	places()[position] = 0;
	ledger_end_stretch(id - id % STRETCH_IDS, position + 1);
}

/*
 * Only old entries store their ids, so all entries become old here. None of them moves, and the
 * index stays valid.
 */
static void add_without_holes(const uintptr_t *addresses, const detail_t *details, size_t count)
{
	const uint64_t first_id = ledger_next_id();
	for (size_t at = ledger.old; at < ledger.count; at++)
		make_old(at, ledger.young_id + (at - ledger.old));
	for (size_t i = 0; i < count; i++) {
		if (!addresses[i])
			continue;
		entries()[ledger.count] = addresses[i];
		if (ledger.keep_details)
			*detail_at(ledger.count) = details[i];
		make_old(ledger.count++, first_id + i);
	}
	ledger.old = ledger.count;
	ledger.young_id = first_id + count;
}

bool ledger_add(const uintptr_t *addresses, const detail_t *details, size_t count, size_t holes)
{
	/*
	 * A program that frees all its objects may never collect, so no sweep would close the
	 * holes.
	 */
	if (ledger.holes > FEW_HOLES && ledger.holes > ledger.count / 3)
		ledger_close_holes();
	if (!reserve(ledger.count + count))
		return false;
	if (holes > count / 2) {
		add_without_holes(addresses, details, count);
		return true;
	}
	/*
	 * Copy word by word. memcpy() would leave addresses in vector registers. A signal saves
	 * those on the stack, where libgc would take them for roots.
	 */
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

void ledger_remove(uintptr_t *entry)
{
	sample_filter_remove(entry, 1);
	if (entry < entries() + ledger.old)
		places()[entry - entries()] = 0;
	*entry = 0;
	ledger.holes++;
}
