#include "measurement.h"

#include "format/wire.h"

#include <math.h>

enum {
	MIB = 1 << 20,
	LEAST_SAVING = 8 * MIB,
	/* A run with no more collections than this may have a heap that is far too large. */
	FEW_COLLECTIONS = 2,
};
/* A run this far from either end of the order stands for that end, so one outlier does not count.
 */
static const double edge = 0.12;

void measurement_start(struct measurement *measurement, const char *program, uint64_t most_heap)
{
	*measurement = (struct measurement){program, most_heap,
	                                    .problems = g_ptr_array_new_with_free_func(g_free),
	                                    .notes = g_ptr_array_new_with_free_func(g_free)};
	measurement_add(measurement, (struct gc_settings){0});
}

void measurement_clear(struct measurement *measurement)
{
	for (unsigned i = 0; i < measurement->count; i++) {
		for (enum quantity quantity = 0; quantity < QUANTITIES; quantity++)
			g_array_unref(measurement->all[i].figures[quantity]);
		g_free(measurement->all[i].failure);
	}
	g_ptr_array_unref(measurement->problems);
	g_ptr_array_unref(measurement->notes);
}

void measurement_add(struct measurement *measurement, struct gc_settings settings)
{
	for (unsigned i = 0; i < measurement->count; i++)
		if (memcmp(&measurement->all[i].settings, &settings, sizeof settings) == 0)
			return;
	if (measurement->count == MOST_CONTENDERS)
		return;
	struct contender *contender = &measurement->all[measurement->count++];
	*contender = (struct contender){.settings = settings};
	for (enum quantity quantity = 0; quantity < QUANTITIES; quantity++)
		contender->figures[quantity] = g_array_new(FALSE, FALSE, sizeof(double));
}

static uint64_t bound_of(const struct measurement *measurement)
{
	return tune_bound(measurement->most_heap, measurement->all->log.peak_heap);
}

static int by_cost(const void *left, const void *right)
{
	const double a = tune_cost(&((const struct prediction *)left)->outcome),
	             b = tune_cost(&((const struct prediction *)right)->outcome);
	return (a > b) - (a < b);
}

static void add_predicted(struct measurement *measurement, const struct tune *tune)
{
	g_autoptr(GArray) options = g_array_copy(tune->options);
	g_array_sort(options, by_cost);
	if (tune->recommended)
		measurement_add(measurement, tune->recommended->settings);
	FOR_EACH_ITEM (const struct prediction, option, options)
		if (option->least.peak_heap <= bound_of(measurement) && !option->may_run_out &&
		    (tune_cost(&option->outcome) < tune_cost(&tune->demand.observed) ||
		     tune->demand.observed.peak_heap > bound_of(measurement)))
			measurement_add(measurement, option->settings);
}

static void add_initial_heap(struct measurement *measurement, double above)
{
	const uint64_t size = tune_next_size((uint64_t)above);
	if (size <= bound_of(measurement))
		measurement_add(measurement, (struct gc_settings){.initial_heap = size});
}

void measurement_add_best(struct measurement *measurement, const struct tune *tune, double resident)
{
	const struct gc_log *usual = &measurement->all->log;
	const double heap = (double)usual->peak_heap, bound = (double)bound_of(measurement),
	             used = MIN(MIN(heap, resident), 4 * bound);
	const bool may_set_divisor = !tune || !(tune->demand.flags & WIRE_COLLECTOR_OWN_DIVISOR);
	if (tune)
		add_predicted(measurement, tune);
	if (usual->collections <= FEW_COLLECTIONS && used > LEAST_SAVING) {
		add_initial_heap(measurement, used / 16);
		add_initial_heap(measurement, used / 6);
	}
	if (measurement->count > MOST_CONTENDERS / 2)
		return;
	if (usual->collections && may_set_divisor)
		measurement_add(measurement,
		                (struct gc_settings){.divisor = heap > bound ? 12 : 1});
	if (usual->collections) {
		add_initial_heap(measurement, MIN(1.3 * heap, bound / 3));
		add_initial_heap(measurement, MIN(4 * heap, bound / 1.5));
	}
}

void contender_add_run(struct contender *contender, const double figures[QUANTITIES])
{
	for (enum quantity quantity = 0; quantity < QUANTITIES; quantity++) {
		GArray *sorted = contender->figures[quantity];
		unsigned place = sorted->len;
		while (place && g_array_index(sorted, double, place - 1) > figures[quantity])
			place--;
		g_array_insert_vals(sorted, place, &figures[quantity], 1);
	}
}

double contender_figure(const struct contender *contender, enum quantity quantity, double place)
{
	const GArray *sorted = contender->figures[quantity];
	if (!sorted->len)
		return 0;
	const double index = place * (sorted->len - 1);
	const unsigned below = (unsigned)index;
	const double *pair = &g_array_index(sorted, double, below);
	return index > below ? pair[0] + (pair[1] - pair[0]) * (index - below) : pair[0];
}

static double median(const struct contender *contender, enum quantity quantity)
{
	return contender_figure(contender, quantity, 0.5);
}

bool measurement_saw_no_effect(const struct measurement *measurement,
                               const struct contender *contender)
{
	const struct gc_log *usual = &measurement->all->log;
	return contender != measurement->all && !contender->failure &&
	       contender->log.collections == usual->collections &&
	       contender->log.peak_heap == usual->peak_heap;
}

/* The gain must have a cause, be large enough to matter, and lie beyond the usual runs' spread. */
static bool is_faster(const struct contender *contender, const struct contender *usual)
{
	const double before = median(usual, QUANTITY_PROCESSOR),
	             after = median(contender, QUANTITY_PROCESSOR);
	return (contender->log.collections < usual->log.collections ||
	        contender->log.peak_heap < usual->log.peak_heap) &&
	       before - after >= MAX(TUNE_LEAST_GAIN * before, TUNE_LEAST_GAIN_NS) &&
	       after < contender_figure(usual, QUANTITY_PROCESSOR, edge);
}

static bool is_smaller(const struct contender *contender, const struct contender *usual)
{
	const double before = median(usual, QUANTITY_MEMORY),
	             after = median(contender, QUANTITY_MEMORY);
	return before - after >= MAX(before / 3, LEAST_SAVING) &&
	       median(contender, QUANTITY_PROCESSOR) <=
	               (1 + TUNE_LEAST_GAIN) * median(usual, QUANTITY_PROCESSOR);
}

/* If the usual heap is above the user's bound, every setting within the bound is an improvement. */
static bool is_improvement(const struct measurement *measurement, const struct contender *contender)
{
	const struct contender *usual = measurement->all;
	const uint64_t bound = bound_of(measurement);
	if (contender->failure || contender->log.peak_heap > bound)
		return false;
	const bool takes_longer = contender_figure(contender, QUANTITY_ELAPSED, edge) >
	                          contender_figure(usual, QUANTITY_ELAPSED, 1 - edge);
	return usual->log.peak_heap > bound ||
	       (!takes_longer && (is_faster(contender, usual) || is_smaller(contender, usual)));
}

/* Of the improvements that are about as fast as the fastest, this takes the least memory. */
void measurement_choose(struct measurement *measurement)
{
	const struct contender *usual = measurement->all, *end = usual + measurement->count;
	const double before = median(usual, QUANTITY_PROCESSOR);
	double best = INFINITY;
	for (const struct contender *contender = usual + 1; contender < end; contender++)
		if (is_improvement(measurement, contender))
			best = MIN(best, median(contender, QUANTITY_PROCESSOR));
	const double most = best + MAX((before - best) / 10, TUNE_LEAST_GAIN * before);
	const struct contender *chosen = NULL;
	for (const struct contender *contender = usual + 1; contender < end; contender++)
		if (is_improvement(measurement, contender) &&
		    median(contender, QUANTITY_PROCESSOR) <= most &&
		    (!chosen ||
		     median(contender, QUANTITY_MEMORY) < median(chosen, QUANTITY_MEMORY)))
			chosen = contender;
	measurement->recommended = chosen;
	if (chosen && chosen->has_other_output)
		model_say(measurement->notes,
		          "The program's output differs under this setting. That is harmless if it "
		          "prints addresses or figures of the collector.");
}
