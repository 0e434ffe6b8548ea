#include "ledger_table.h"

struct ledger ledger = {.young_id = 1};
/* GC_realloc() asks for an entry's id, and soon afterwards for the entry with that id. */
static size_t last_asked;

/* Most callers visit the entries in order, so the stretch that was found last is tried first. */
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

uint64_t ledger_id_at(size_t position)
{
	return position < ledger.old ? stretch_at(position)->high_id + low_ids()[position]
	                             : ledger.young_id + (position - ledger.old);
}

uint64_t ledger_next_id(void)
{
	return ledger_id_at(ledger.count);
}

uint64_t ledger_id(const uintptr_t *entry)
{
	return ledger_id_at(last_asked = (size_t)(entry - entries()));
}

bool ledger_keeps_details(void)
{
	return ledger.keep_details;
}

detail_t *ledger_detail(const uintptr_t *entry)
{
	return detail_at((size_t)(entry - entries()));
}

size_t ledger_size(void)
{
	return ledger.count;
}

void ledger_end_stretch(uint64_t high_id, size_t end)
{
	struct stretch *last = ledger.stretch_count ? &stretches()[ledger.stretch_count - 1] : NULL;
	if (last && last->high_id == high_id)
		last->end = end;
	else if (end > (last ? last->end : 0))
		stretches()[ledger.stretch_count++] = (struct stretch){high_id, end};
}

void ledger_settle(size_t count)
{
	ledger.young_id = ledger_next_id();
	ledger.old = ledger.count = count;
	ledger.holes = 0;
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
		if (ledger_id_at(middle) < id)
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
	size_t i = last_asked < ledger.count && ledger_id_at(last_asked) == id ? last_asked
	                                                                       : position_of(id);
	return i < ledger.count && ledger_id_at(i) == id && entries()[i] ? &entries()[i] : NULL;
}
