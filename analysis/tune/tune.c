#include "tune.h"

#include "format/wire.h"
#include "text/text.h"

#include <math.h>

#define MIB (UINT64_C(1) << 20)

enum {
	FEWEST_COLLECTIONS = 4,
	MOST_OPTIONS = 7,
	SPARE_HEAP = 64 * MIB,
	LEAST_GAIN_NS = 2 * 1000 * 1000
};
/* What the program pays, in page faults, for each byte that the heap is larger. */
static const double ns_for_new_byte = 0.25;

static const struct process *busiest(const struct model *model)
{
	const struct process *found = model->processes->pdata[0];
	uint64_t most = 0;
	FOR_EACH (const struct process, process, model->processes) {
		const uint64_t sum = process_collector_ns(process);
		found = sum > most ? process : found;
		most = MAX(most, sum);
	}
	return found;
}

static bool is_near(uint64_t predicted, uint64_t observed, double share, double slack)
{
	return fabs((double)predicted - (double)observed) <= share * (double)observed + slack;
}

static char *find_obstacle(const struct tune *tune)
{
	const struct replay *replay = &tune->replay;
	const struct process *process = replay->process;
	const struct gc_outcome *observed = &replay->observed;
	if (tune->model->is_damaged)
		return g_strdup(
		        "The trace is damaged, so it may lack some of the collector's state.");
	if (process->collections->len && !process_collection(process, 1)->collector.divisor)
		return g_strdup("The trace lacks the collector's state: an earlier gclife recorded "
		                "it, or a "
		                "session without the event gclife:collector. Record it again.");
	if (!model_is_complete(tune->model) || !replay->is_whole ||
	    process->start_flags & (WIRE_START_LATE | WIRE_START_FORKED))
		return g_strdup("The trace does not have the collector's state for the whole life "
		                "of the heap, from the program's start to its exit.");
	if (replay->flags & WIRE_COLLECTOR_INCREMENTAL)
		return g_strdup("The collector ran in incremental mode, which has other rules.");
	if (strcmp(process->deaths, "finalizer") == 0)
		return g_strdup(
		        "gclife's finalizers changed the heap. Record with --deaths marks.");
	if (replay->asked > FEWEST_COLLECTIONS && replay->asked > observed->collections / 4)
		return g_strdup_printf("The program drives the collector itself: it asked for %u "
		                       "of the %" G_GUINT64_FORMAT " collections.",
		                       replay->asked, observed->collections);
	if (replay->forced > replay->natural)
		return g_strdup("gclife forced most of the collections. Record without "
		                "--collect-every.");
	if (replay->natural < FEWEST_COLLECTIONS)
		return g_strdup("There were too few collections to show how the live heap changes, "
		                "and so too few to save.");
	const struct gc_outcome again = replay_run(replay, (struct gc_settings){0}, true);
	if (is_near(again.collections, observed->collections, 0.15, 2) &&
	    is_near(again.peak_heap, observed->peak_heap, 0.35, 0))
		return NULL;
	return g_strdup_printf("A replay of the observed settings gives %s collections and a heap "
	                       "of %s, which is not what "
	                       "happened. The program may steer the collector, or have roots that "
	                       "gclife cannot size.",
	                       text_count((double)again.collections).text,
	                       text_bytes((double)again.peak_heap).text);
}

static void add_option(struct tune *tune, struct gc_settings settings)
{
	g_array_append_vals(
	        tune->options,
	        &(struct tune_option){settings, replay_run(&tune->replay, settings, false)}, 1);
}

static int by_heap(const void *left, const void *right)
{
	const struct gc_outcome *a = &((const struct tune_option *)left)->outcome,
	                        *b = &((const struct tune_option *)right)->outcome;
	return a->peak_heap != b->peak_heap ? (a->peak_heap > b->peak_heap ? 1 : -1)
	                                    : (a->gc_ns > b->gc_ns) - (a->gc_ns < b->gc_ns);
}

/* Sizes go 1, 2, 3, 4, 6, 8, 12 and so on. */
static void add_candidates(struct tune *tune)
{
	static const uint64_t divisors[] = {1, 2, 3, 4, 6, 12};
	const struct replay *replay = &tune->replay;
	const uint64_t peak = replay->observed.peak_heap,
	               most = MAX(8 * peak, 4 * (uint64_t)SPARE_HEAP);
	for (size_t i = 0;
	     i < G_N_ELEMENTS(divisors) && !(replay->flags & WIRE_COLLECTOR_OWN_DIVISOR); i++)
		if (divisors[i] != replay->observed_settings.divisor)
			add_option(tune, (struct gc_settings){.divisor = divisors[i]});
	for (uint64_t size = MIB; size <= most;
	     size += MAX((UINT64_C(1) << (g_bit_storage(size) - 1)) / 2, MIB))
		if (size > MAX(replay->own_heap, peak / 2) &&
		    size != replay->observed_settings.initial_heap &&
		    (!replay->observed_settings.maximum_heap ||
		     size <= replay->observed_settings.maximum_heap))
			add_option(tune, (struct gc_settings){.initial_heap = size});
	g_array_sort(tune->options, by_heap);
}

static double cost_of(const struct gc_outcome *outcome)
{
	return (double)outcome->gc_ns + ns_for_new_byte * (double)outcome->peak_heap;
}

static bool is_within(const struct gc_outcome *outcome, uint64_t bound)
{
	return outcome->peak_heap <= bound && !outcome->runs_out && !outcome->may_run_out;
}

/*
 * Chooses the smallest heap that gives nine tenths of the possible gain within the bound. Without
 * --max-heap, the bound lets the heap double or grow by SPARE_HEAP. If the observed heap is above
 * the bound, any option within the bound counts as a gain.
 */
static const struct tune_option *choose(const struct tune *tune)
{
	const struct process *process = tune->replay.process;
	const struct gc_outcome usual = replay_run(&tune->replay, (struct gc_settings){0}, false);
	const uint64_t peak = tune->replay.observed.peak_heap,
	               bound = tune->question.most_heap ? tune->question.most_heap
	                                                : MAX(2 * peak, peak + SPARE_HEAP);
	double best = INFINITY;
	FOR_EACH_ITEM (const struct tune_option, option, tune->options)
		if (is_within(&option->outcome, bound))
			best = MIN(best, cost_of(&option->outcome));
	const double gain = cost_of(&usual) - best;
	if (peak <= bound &&
	    gain < MAX(LEAST_GAIN_NS, 0.03 * (double)(process->last_time - process->first_time)))
		return NULL;
	FOR_EACH_ITEM (const struct tune_option, option, tune->options)
		if (is_within(&option->outcome, bound) &&
		    cost_of(&option->outcome) <= best + MAX(gain, 0) / 10)
			return option;
	return NULL;
}

/* Keeps the recommended option, and those that are clearly faster than every smaller heap. */
static void thin_out(struct tune *tune)
{
	enum { FIRST_TENTHS = 8 };
	const struct tune_option chosen =
	        tune->recommended ? *tune->recommended : (struct tune_option){0};
	const struct gc_outcome *observed = &tune->replay.observed;
	for (int tenths = FIRST_TENTHS;
	     tenths > 0 && (tenths == FIRST_TENTHS || tune->options->len > MOST_OPTIONS);
	     tenths--) {
		double fastest = INFINITY;
		unsigned kept = 0;
		tune->recommended = NULL;
		FOR_EACH_ITEM (const struct tune_option, option, tune->options) {
			const bool is_chosen = memcmp(&option->settings, &chosen.settings,
			                              sizeof chosen.settings) == 0;
			const double ns = (double)option->outcome.gc_ns;
			const bool is_like_observed = (double)option->outcome.peak_heap >
			                                      0.9 * (double)observed->peak_heap &&
			                              ns > 0.9 * (double)observed->gc_ns;
			if (!is_chosen && (ns >= fastest * tenths / 10 || is_like_observed ||
			                   fastest < (double)observed->gc_ns / 50))
				continue;
			fastest = ns;
			g_array_index(tune->options, struct tune_option, kept) = *option;
			tune->recommended =
			        is_chosen ? &g_array_index(tune->options, struct tune_option, kept)
			                  : tune->recommended;
			kept++;
		}
		g_array_set_size(tune->options, kept);
	}
}

struct tune *tune_new(const struct model *model, struct tune_question question)
{
	struct tune *tune = g_new(struct tune, 1);
	*tune = (struct tune){
	        model, replay_new(question.process ? question.process : busiest(model)), question,
	        .options = g_array_new(FALSE, FALSE, sizeof(struct tune_option))};
	tune->obstacle = find_obstacle(tune);
	if (!tune->obstacle && question.with && question.with->divisor &&
	    tune->replay.flags & WIRE_COLLECTOR_OWN_DIVISOR)
		tune->obstacle = g_strdup(
		        "The program sets the divisor itself, so the variable may have no effect.");
	if (tune->obstacle)
		return tune;
	if (question.with)
		add_option(tune, *question.with);
	else
		add_candidates(tune);
	tune->recommended = choose(tune);
	if (!question.with)
		thin_out(tune);
	return tune;
}

void tune_free(struct tune *tune)
{
	replay_clear(&tune->replay);
	g_array_unref(tune->options);
	g_free(tune->obstacle);
	g_free(tune);
}
