/* Finds an unusual peak of the live bytes, and the types that it consisted of. */
#include "finder.h"
#include "names/names.h"

enum { LEAST_PEAK = 8 * MB, PEAK_OVER_USUAL = 4 };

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
		afterwards += collection->time > process->peak.time ? vote : 0;
	}
	return work_while_low > allocated / 2 || (overall > 0 && afterwards > 0);
}

static void find_peak(struct finder *finder, const struct process *process)
{
	const struct peak *peak = &process->peak;
	if (peak->bytes < MAX(LEAST_PEAK, LEAST_SAMPLES * (double)process->sample) ||
	    !stands_out(process, peak->bytes / PEAK_OVER_USUAL))
		return;
	GHashTable *types = NULL;
	FOR_EACH (const struct site, site, process->sites)
		portions_add(&types, names_type(finder->report->symbols, site),
		             site->figures->tally.peak_bytes);
	const struct stake stake = finder_stake_in_heap(process, peak->bytes);
	char *why = finder_moment_command(finder, process, peak->time, peak->bytes, NULL);
	struct portion largest;
	const char *sentence = finder_phrase(
	        finder,
	        "Live memory peaked at %s after %s, which is %s and over %d times its usual "
	        "level. The peak consisted of %s.",
	        finder_bytes(finder, peak->bytes),
	        text_time(finder_moment(finder, peak->time)).text, finder_stake_text(finder, stake),
	        PEAK_OVER_USUAL, finder_portions(finder, types, &largest));
	finder_add(
	        finder, process, sentence,
	        (struct finding){
	                FINDING_PEAK, largest.name, .stake = stake,
	                .command = why ? why
	                               : finder_command(finder, "report --sort peak_bytes", NULL),
	                .evidence = {{"peak_bytes", peak->bytes},
	                             {"at_ns", (double)finder_moment(finder, peak->time)},
	                             {"bytes", largest.amount}}});
}

void find_peaks(struct finder *finder)
{
	FOR_EACH (struct process, process, finder->report->model->processes)
		find_peak(finder, process);
}
