/* Finds an unusual peak of the live bytes, and the types that it consisted of. */
#include "finder.h"

enum { LEAST_PEAK = 8 * MB, PEAK_OVER_USUAL = 4, PEAK_PARTS_NAMED = 3 };

struct share {
	const struct row *row;
	double at_peak;
};

static void note_peak_part(G_GNUC_UNUSED struct finder *finder, const struct part *part,
                           void *shares)
{
	struct share weighed = {part->row, 0};
	for (struct site **site = part->sites; site < part->end; site++)
		weighed.at_peak += trend_at_peak(*site);
	GArray *parts = g_hash_table_lookup(shares, part->process);
	if (!parts) {
		parts = g_array_new(FALSE, FALSE, sizeof weighed);
		g_hash_table_insert(shares, (void *)part->process, parts);
	}
	g_array_append_val(parts, weighed);
}

static int largest_part_first(const void *left, const void *right)
{
	const struct share *a = left, *b = right;
	return (a->at_peak < b->at_peak) - (a->at_peak > b->at_peak);
}

static const char *make_up(struct finder *finder, GArray *parts, double peak)
{
	GString *text = g_string_new(NULL);
	g_array_sort(parts, largest_part_first);
	for (unsigned i = 0; i < MIN(parts->len, PEAK_PARTS_NAMED); i++) {
		const struct share *part = &g_array_index(parts, struct share, i);
		if (!i || part->at_peak >= peak / 20)
			g_string_append_printf(text, "%s%s %s", i ? ", " : "",
			                       text_share(part->at_peak, peak).text,
			                       finder_shortened(finder, part->row->name));
	}
	return finder_keep(finder, text);
}

/*
 * A peak stands out if the heap was far smaller while most bytes were allocated. It also does if
 * the heap was far smaller at most collections, both overall and after the peak. A heap that only
 * grows has no such peak.
 */
static bool stands_out(const struct process *process, double low)
{
	double work_while_low = 0, allocated = 0;
	int overall = 0, afterwards = 0;
	for (unsigned i = 1; i <= process->trend.settled; i++) {
		const struct collection *collection = process_collection(process, i);
		const int vote = collection->census ? 0 : collection->live_bytes <= low ? 1 : -1;
		work_while_low += vote > 0 ? collection->allocated - allocated : 0;
		allocated = collection->allocated;
		overall += vote;
		afterwards += i > process->trend.peak ? vote : 0;
	}
	return work_while_low > allocated / 2 || (overall > 0 && afterwards > 0);
}

static void find_peak(struct finder *finder, const struct process *process, GArray *parts)
{
	if (!parts || !process->trend.peak)
		return;
	const struct collection *peak = process_collection(process, process->trend.peak);
	if (peak->live_bytes < MAX(LEAST_PEAK, LEAST_SAMPLES * (double)process->sample) ||
	    !stands_out(process, peak->live_bytes / PEAK_OVER_USUAL))
		return;
	const char *sentence =
	        finder_phrase(finder,
	                      "Live memory peaked at %s after %s, which is over %d times its usual "
	                      "level. The peak consisted of %s.",
	                      finder_bytes(finder, peak->live_bytes),
	                      text_time(finder_moment(finder, peak->time)).text, PEAK_OVER_USUAL,
	                      make_up(finder, parts, peak->live_bytes));
	const struct share *largest = &g_array_index(parts, struct share, 0);
	finder_add(finder, process, sentence,
	           (struct finding){
	                   FINDING_PEAK, largest->row->name,
	                   .weight = finder_share_of_heap(finder, peak->live_bytes),
	                   .command = process->has_snapshot && !finder->folders[1]
	                                      ? finder_command(finder, "why --snapshot peak", NULL)
	                                      : finder_page_command(finder),
	                   .evidence = {{"peak_bytes", peak->live_bytes},
	                                {"at_ns", (double)finder_moment(finder, peak->time)},
	                                {"bytes", largest->at_peak}}});
}

void find_peaks(struct finder *finder)
{
	g_autoptr(GHashTable) shares =
	        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
	finder_for_each_part(finder, BY_TYPE, note_peak_part, shares);
	FOR_EACH (struct process, process, finder->report->model->processes)
		find_peak(finder, process, g_hash_table_lookup(shares, process));
}
