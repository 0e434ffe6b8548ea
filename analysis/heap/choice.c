#include "choice.h"

#include "names/lookup.h"
#include "names/names.h"

static uint64_t bytes_of(const struct snapshot *snapshot, const char *name, struct symbols *symbols)
{
	uint64_t sum = 0;
	for (unsigned i = 0; i < snapshot->sites->len; i++) {
		const struct site *site = snapshot->sites->pdata[i];
		if (!name ||
		    name_stands_for(site->process->model, name, names_type(symbols, site)) ||
		    name_stands_for(site->process->model, name, names_site(symbols, site)))
			sum += g_array_index(snapshot->site_bytes, uint64_t, i);
	}
	return sum;
}

static int growth_last(const void *left, const void *right)
{
	return (*(struct snapshot *const *)left)->is_for_growth -
	       (*(struct snapshot *const *)right)->is_for_growth;
}

static bool is_whole(const struct snapshot *snapshot)
{
	return snapshot->begun && snapshot->ended && !snapshot->has_gaps &&
	       !(snapshot->flags & HEAP_END_NO_MEMORY);
}

/*
 * Returns the latest snapshot whose bytes of `name` come within `slack` of the most. Whole
 * snapshots are preferred to damaged ones.
 */
static const struct snapshot *with_most(const GPtrArray *all, const char *name,
                                        struct symbols *symbols, double slack)
{
	const struct snapshot *best = NULL;
	bool has_whole = false;
	uint64_t most = 0;
	FOR_EACH (struct snapshot, snapshot, all)
		has_whole |= is_whole(snapshot) && bytes_of(snapshot, name, symbols);
	FOR_EACH (struct snapshot, snapshot, all)
		most = has_whole && !is_whole(snapshot)
		               ? most
		               : MAX(most, bytes_of(snapshot, name, symbols));
	FOR_EACH (struct snapshot, snapshot, all)
		if ((!has_whole || is_whole(snapshot)) &&
		    (double)bytes_of(snapshot, name, symbols) >= (1 - slack) * (double)most &&
		    (!best || snapshot->time >= best->time))
			best = snapshot;
	return best;
}

/* Returns the earliest or the latest snapshot. A whole one is preferred to a damaged one. */
static const struct snapshot *by_time(const GPtrArray *all, bool is_latest)
{
	const struct snapshot *best = NULL;
	FOR_EACH (struct snapshot, snapshot, all)
		if (!best || is_whole(snapshot) > is_whole(best) ||
		    (is_whole(snapshot) == is_whole(best) &&
		     (snapshot->time >= best->time) == is_latest))
			best = snapshot;
	return best;
}

/*
 * Requested snapshots and that of the exit are numbered first, so their numbers are the same in
 * every run.
 */
struct chosen choice_make(const struct process *process, const struct why_choice *choice,
                          const char *name, struct symbols *symbols)
{
	static const double slack = 0.1;
	struct chosen chosen = {.process = process};
	GPtrArray *all = process->snapshots;
	if (!all)
		return chosen;
	g_ptr_array_sort(all, growth_last);
	FOR_EACH (struct snapshot, snapshot, all)
		chosen.exit = snapshot->at_exit ? snapshot : chosen.exit;
	const struct snapshot *peak = with_most(all, NULL, symbols, 0);
	if (choice->only)
		chosen.snapshot = choice->only;
	else if (choice->which == SNAPSHOT_NUMBERED)
		chosen.snapshot =
		        choice->snapshot <= all->len ? all->pdata[choice->snapshot - 1] : NULL;
	else if (choice->which == SNAPSHOT_FIRST || choice->which == SNAPSHOT_LAST)
		chosen.snapshot = by_time(all, choice->which == SNAPSHOT_LAST);
	else
		chosen.snapshot = choice->which == SNAPSHOT_PEAK ? peak
		                  : choice->which == SNAPSHOT_EXIT
		                          ? chosen.exit
		                          : with_most(all, name, symbols, slack);
	if (g_ptr_array_find(all, chosen.snapshot, &chosen.ordinal))
		chosen.ordinal++;
	chosen.is_peak = chosen.snapshot == peak;
	chosen.bytes_at_exit = chosen.exit ? bytes_of(chosen.exit, name, symbols) : 0;
	return chosen;
}
