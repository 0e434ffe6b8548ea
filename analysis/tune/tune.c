#include "tune.h"

#include "format/wire.h"
#include "text/text.h"

#include <math.h>

#define MIB (UINT64_C(1) << 20)

enum {
	FEWEST_ASKED =
	        5, /* a program that asks for fewer collections does not drive the collector */
	MOST_OPTIONS = 7,
	SPARE_HEAP = 64 * MIB,
	/* A heap is too large if it is this many times the live data, and this many bytes more. */
	TOO_LARGE = 8,
	LEAST_SAVING = 16 * MIB,
	/* If the live data are unknown, the heap is not cut to less than this fraction. */
	DEEPEST_BLIND_CUT = 5,
};
/* What the program pays, in page faults and cache misses, for each byte of the heap that it uses.
 */
static const double ns_for_used_byte = 0.6;

/* Of processes that never collected, the one with the largest heap counts as the busiest. */
static const struct process *busiest(const struct model *model)
{
	const struct process *found = model->processes->pdata[0];
	uint64_t most_ns = 0, most_heap = 0;
	FOR_EACH (const struct process, process, model->processes) {
		const unsigned count = process->collections->len;
		const uint64_t ns = process_collector_ns(process),
		               heap = count ? process_collection(process, count)->heap_size : 0;
		if (ns > most_ns || (ns == most_ns && heap > most_heap)) {
			found = process;
			most_ns = ns;
			most_heap = heap;
		}
	}
	return found;
}

static bool is_near(uint64_t observed, uint64_t least, uint64_t most, double share, double slack)
{
	return fabs((double)CLAMP(observed, least, most) - (double)observed) <=
	       share * (double)observed + slack;
}

static char *check_replay(const struct demand *demand)
{
	const struct gc_costs *observed = &demand->observed;
	struct prediction again = replay_run(demand, (struct gc_settings){0}, true);
	replay_widen(demand, &again, true);
	if (is_near(observed->collections, again.least.collections, again.most.collections, 0.05,
	            2) &&
	    is_near(observed->peak_heap, again.least.peak_heap, again.most.peak_heap, 0.1, 0))
		return NULL;
	return g_strdup_printf(
	        "A replay of the observed settings gives %s collection%s and a heap of %s, which "
	        "is "
	        "not what happened.%s",
	        text_count((double)again.outcome.collections).text,
	        text_plural((double)again.outcome.collections),
	        text_bytes((double)again.outcome.peak_heap).text,
	        demand->flags & WIRE_COLLECTOR_OWN_RULE
	                ? " The program has changed libgc's rule for when to collect."
	        : !demand->process->heap_growths->len
	                ? " The trace lacks the event gclife:heap_growth, so a new recording may "
	                  "do "
	                  "better."
	                : "");
}

static char *find_obstacle(const struct tune *tune)
{
	const struct demand *demand = &tune->demand;
	const struct process *process = demand->process;
	const uint64_t collections = demand->observed.collections;
	if (tune->model->is_damaged)
		return g_strdup(
		        "The trace is damaged, so it may lack some of the collector's state.");
	if (process->collections->len && !process_collection(process, 1)->collector.divisor)
		return g_strdup(
		        "The trace lacks the collector's state: an earlier gclife recorded "
		        "it, or a session without the event gclife:collector. Record it again.");
	if (!model_is_complete(tune->model) || !demand->is_whole ||
	    process->start_flags & (WIRE_START_LATE | WIRE_START_FORKED))
		return g_strdup("The trace does not have the collector's state for the whole life "
		                "of the heap, from the program's start to its exit.");
	if (demand->flags & WIRE_COLLECTOR_INCREMENTAL)
		return g_strdup("The collector ran in incremental mode, which has other rules.");
	if (strcmp(process->deaths, "finalizer") == 0)
		return g_strdup(
		        "gclife's finalizers changed the heap. Record with --deaths marks.");
	if (demand->asked >= FEWEST_ASKED && demand->asked > collections / 2)
		return g_strdup_printf("The program drives the collector itself: it asked for %u "
		                       "of the %" G_GUINT64_FORMAT " collections.",
		                       demand->asked, collections);
	if (demand->forced > demand->natural)
		return g_strdup("gclife forced most of the collections. Record without "
		                "--collect-every.");
	if (tune->question.with && tune->question.with->divisor &&
	    demand->flags & WIRE_COLLECTOR_OWN_DIVISOR)
		return g_strdup(
		        "The program sets the divisor itself, so the variable may have no effect.");
	return check_replay(demand);
}

static void add_option(struct tune *tune, struct gc_settings settings)
{
	const struct prediction option = replay_run(&tune->demand, settings, false);
	g_array_append_val(tune->options, option);
}

static int by_heap(const void *left, const void *right)
{
	const struct gc_costs *a = &((const struct prediction *)left)->outcome,
	                      *b = &((const struct prediction *)right)->outcome;
	return a->peak_heap != b->peak_heap ? (a->peak_heap > b->peak_heap ? 1 : -1)
	                                    : (a->gc_ns > b->gc_ns) - (a->gc_ns < b->gc_ns);
}

static bool is_too_large(const struct demand *demand, uint64_t heap)
{
	return heap > TOO_LARGE * demand->most_live && heap > demand->most_live + LEAST_SAVING;
}

/*
 * An initial size far below the peak changes little, unless the heap had that size from the start.
 */
static uint64_t least_initial_heap(const struct tune *tune)
{
	const struct demand *demand = &tune->demand;
	const uint64_t half = demand->observed.peak_heap / 2;
	if (demand_first_heap(demand, demand->settings.initial_heap) < (double)half)
		return half;
	return demand->is_blind && !tune->question.most_heap
	               ? demand->observed.used_heap / DEEPEST_BLIND_CUT
	               : demand->most_live;
}

static void add_candidates(struct tune *tune)
{
	static const uint64_t divisors[] = {1, 2, 3, 4, 6, 12};
	const struct demand *demand = &tune->demand;
	const double first_heap = demand_first_heap(demand, demand->settings.initial_heap);
	const uint64_t most = MAX(8 * demand->observed.peak_heap, 4 * (uint64_t)SPARE_HEAP);
	for (size_t i = 0;
	     i < G_N_ELEMENTS(divisors) && !(demand->flags & WIRE_COLLECTOR_OWN_DIVISOR); i++)
		if (divisors[i] != demand->settings.divisor)
			add_option(tune, (struct gc_settings){.divisor = divisors[i]});
	for (uint64_t size = tune_next_size(least_initial_heap(tune));
	     size <= MIN(most, UINT64_MAX / 4); size = tune_next_size(size))
		if (fabs(demand_first_heap(demand, size) - first_heap) > first_heap / 20)
			add_option(tune, (struct gc_settings){.initial_heap = size});
	for (unsigned i = tune->options->len; i-- > 0;)
		if (g_array_index(tune->options, struct prediction, i).runs_out)
			g_array_remove_index(tune->options, i);
	g_array_sort(tune->options, by_heap);
}

double tune_cost(const struct gc_costs *costs)
{
	return (double)costs->gc_ns + ns_for_used_byte * (double)costs->used_heap;
}

uint64_t tune_bound(uint64_t most_heap, uint64_t observed_heap)
{
	return most_heap ? most_heap : MAX(2 * observed_heap, observed_heap + SPARE_HEAP);
}

static bool is_within(const struct prediction *option, uint64_t bound)
{
	return option->outcome.peak_heap <= bound && !option->runs_out && !option->may_run_out;
}

/* Returns the smallest heap within the bound that costs no more than this, or null. */
static const struct prediction *smallest_for(const struct tune *tune, uint64_t bound, double cost)
{
	FOR_EACH_ITEM (const struct prediction, option, tune->options)
		if (is_within(option, bound) && tune_cost(&option->outcome) <= cost)
			return option;
	return NULL;
}

static double least_cost(const struct tune *tune, uint64_t bound)
{
	double least = INFINITY;
	FOR_EACH_ITEM (const struct prediction, option, tune->options)
		if (is_within(option, bound))
			least = MIN(least, tune_cost(&option->outcome));
	return least;
}

/*
 * Chooses the smallest heap that gives nine tenths of the possible gain within the bound. If the
 * observed heap is above the bound, any option within the bound counts as a gain. A heap that is
 * far above the live data is at least halved, if that costs no time.
 */
static void choose(struct tune *tune)
{
	const struct demand *demand = &tune->demand;
	const struct gc_costs *observed = &demand->observed;
	const struct prediction usual = replay_run(demand, (struct gc_settings){0}, false);
	const uint64_t bound = tune_bound(tune->question.most_heap, observed->peak_heap),
	               half = MIN(observed->used_heap / 2, bound);
	const double run = (double)(demand->process->last_time - demand->process->first_time),
	             cost = MIN(tune_cost(&usual.outcome), tune_cost(observed)),
	             best = least_cost(tune, bound), gain = cost - best;
	if (is_too_large(demand, observed->used_heap))
		tune->recommended = smallest_for(
		        tune, half, MIN(least_cost(tune, half) + TUNE_LEAST_GAIN * run, cost));
	if ((observed->peak_heap > bound && !tune->recommended) ||
	    (gain >= MAX(TUNE_LEAST_GAIN_NS, TUNE_LEAST_GAIN * run) &&
	     (!tune->recommended ||
	      tune_cost(&tune->recommended->outcome) > best + TUNE_LEAST_GAIN * run)))
		tune->recommended = smallest_for(tune, bound, best + MAX(gain, 0) / 10);
	tune->is_for_memory = tune->recommended &&
	                      tune->recommended->outcome.gc_ns > observed->gc_ns &&
	                      tune->recommended->outcome.used_heap < observed->used_heap;
}

static bool is_no_better(const struct gc_costs *option, const struct gc_costs *observed)
{
	static const double nearly = 0.9;
	if (option->collections == observed->collections)
		return (double)option->peak_heap > nearly * (double)observed->peak_heap;
	return (double)option->used_heap > nearly * (double)observed->used_heap &&
	       (double)option->gc_ns >= nearly * (double)observed->gc_ns;
}

/* Keeps the recommended option, and those that are clearly faster than every smaller heap. */
static void thin_out(struct tune *tune)
{
	enum { FIRST_TENTHS = 8 };
	const struct prediction chosen =
	        tune->recommended ? *tune->recommended : (struct prediction){0};
	const struct gc_costs *observed = &tune->demand.observed;
	for (int tenths = FIRST_TENTHS;
	     tenths > 0 && (tenths == FIRST_TENTHS || tune->options->len > MOST_OPTIONS);
	     tenths--) {
		double fastest = INFINITY;
		unsigned kept = 0;
		tune->recommended = NULL;
		FOR_EACH_ITEM (const struct prediction, option, tune->options) {
			const bool is_chosen = memcmp(&option->settings, &chosen.settings,
			                              sizeof chosen.settings) == 0;
			const double ns = (double)option->outcome.gc_ns;
			if (!is_chosen && (ns >= fastest * tenths / 10 ||
			                   is_no_better(&option->outcome, observed) ||
			                   fastest < (double)observed->gc_ns / 50))
				continue;
			fastest = ns;
			struct prediction *place =
			        &g_array_index(tune->options, struct prediction, kept++);
			*place = *option;
			tune->recommended = is_chosen ? place : tune->recommended;
		}
		g_array_set_size(tune->options, kept);
	}
}

static bool was_always_disabled(const struct demand *demand)
{
	const GArray *growths = demand->process->heap_growths;
	return !demand->natural && growths->len &&
	       g_array_index(growths, struct heap_growth, growths->len - 1).flags &
	               WIRE_GROWTH_DISABLED;
}

static void add_notes(struct tune *tune)
{
	const struct demand *demand = &tune->demand;
	const struct prediction *shown =
	        tune->question.with ? &g_array_index(tune->options, struct prediction, 0)
	                            : tune->recommended;
	if (was_always_disabled(demand))
		model_say(tune->notes, "Collection was disabled whenever the heap was full, so no "
		                       "setting makes libgc collect.");
	else if (demand->own_heap_rule != OWN_HEAP_YIELDS &&
	         is_too_large(demand, demand->own_heap) &&
	         is_too_large(demand, demand->observed.used_heap))
		model_say(tune->notes,
		          "The program itself adds %s to the heap with GC_expand_hp, although no "
		          "more "
		          "than %s was found live. No variable undoes that call, so make it ask "
		          "for less.",
		          text_bytes((double)demand->own_heap).text,
		          text_bytes((double)demand->most_live).text);
	tune->needs_measuring = demand->is_blind && shown && !shown->runs_out &&
	                        shown->outcome.collections > demand->observed.collections;
	if (tune->needs_measuring)
		model_say(
		        tune->notes,
		        "Most of this run had no collection, so the prediction rests on the %s "
		        "that was "
		        "found live. If the program holds more before it ends, the collector may "
		        "take up "
		        "to %s, in a heap of up to %s. To find out, record with --heap, or run the "
		        "program with --measure.",
		        text_bytes((double)demand->most_live).text,
		        text_time(shown->most.gc_ns).text,
		        text_bytes((double)shown->most.peak_heap).text);
}

static void widen_options(struct tune *tune)
{
	FOR_EACH_ITEM (struct prediction, option, tune->options)
		replay_widen(&tune->demand, option, false);
}

struct tune *tune_new(const struct model *model, struct tune_question question)
{
	struct tune *tune = g_new(struct tune, 1);
	*tune = (struct tune){
	        model, demand_new(question.process ? question.process : busiest(model)), question,
	        .options = g_array_new(FALSE, FALSE, sizeof(struct prediction)),
	        .notes = g_ptr_array_new_with_free_func(g_free)};
	tune->obstacle = find_obstacle(tune);
	if (tune->obstacle)
		return tune;
	if (question.with)
		add_option(tune, *question.with);
	else
		add_candidates(tune);
	/* Ranges are slow to find, and bear on the choice only if bad luck can be fatal. */
	if (tune->demand.own_maximum)
		widen_options(tune);
	choose(tune);
	if (!question.with)
		thin_out(tune);
	if (!tune->demand.own_maximum)
		widen_options(tune);
	add_notes(tune);
	return tune;
}

void tune_free(struct tune *tune)
{
	demand_clear(&tune->demand);
	g_array_unref(tune->options);
	g_ptr_array_unref(tune->notes);
	g_free(tune->obstacle);
	g_free(tune);
}
