/* Finds collections that stopped the program for a long time. */
#include "scanned.h"

enum { LONG_PAUSE_NS = 100 * 1000 * 1000 };

static bool is_gclifes(const struct process *process, const struct pause *pause)
{
	return pause->collection <= process->collections->len &&
	       finder_cause(process_collection(process, pause->collection)) == BY_GCLIFE;
}

/* If roots are most of what is scanned, the pauses say little about the live objects. */
static const char *cause_of(struct finder *finder, const struct process *process, double live)
{
	const struct scanned_sums sums = scanned_sums(process);
	if (sums.objects < sums.all / 2)
		return finder_phrase(finder, " Marking is spent on %s.",
		                     scanned_portions(finder, process));
	return live >= MB ? " They grow with the number of live objects that may hold pointers."
	                  : "";
}

static void judge_process(struct finder *finder, const struct process *process)
{
	const struct pause *longest = NULL;
	unsigned count = 0, last = 0;
	double total = 0;
	FOR_EACH_ITEM (const struct pause, pause, process->pauses) {
		if (pause->length < LONG_PAUSE_NS || is_gclifes(process, pause))
			continue;
		count += pause->collection != last;
		total += (double)pause->length;
		last = pause->collection;
		longest = longest && longest->length >= pause->length ? longest : pause;
	}
	if (!longest || !process->collections->len)
		return;
	const uint64_t moment = finder_moment(finder, longest->time);
	const double live =
	        process_collection(process, MIN(longest->collection, process->collections->len))
	                ->live_bytes;
	const struct stake stake = finder_stake_in_run(process, total);
	char *why = finder_moment_command(finder, process, longest->time, live, NULL);
	finder_add(finder, process,
	           finder_phrase(
	                   finder,
	                   "%s stopped the program for %s or more. The longest pause came after %s "
	                   "and took %s%s. Such pauses are %s.%s",
	                   finder_counted(finder, count, "collection"),
	                   text_time(LONG_PAUSE_NS).text, text_time(moment).text,
	                   text_time(longest->length).text,
	                   live >= 1 ? finder_phrase(finder, ", with %s alive",
	                                             finder_bytes(finder, live))
	                             : "",
	                   finder_stake_text(finder, stake), cause_of(finder, process, live)),
	           (struct finding){
	                   FINDING_PAUSES, .stake = stake, .is_always_shown = true,
	                   .cost = finder_stake_in_run(process, (double)longest->length).share,
	                   .command = why ? why : finder_page_command(finder),
	                   .evidence = {{"long_pauses", count},
	                                {"longest_ns", (double)longest->length},
	                                {"at_ns", (double)moment},
	                                {"live_bytes", live}}});
}

void find_pauses(struct finder *finder)
{
	FOR_EACH (struct process, process, finder->report->model->processes)
		judge_process(finder, process);
}
