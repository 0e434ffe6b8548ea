/* Types that keep growing. */
#include "curve.h"
#include "format/wire.h"
#include "leaks.h"
#include "names/names.h"

enum { LEAST_GROWTH = 20 * 1000, FOLDED_NAMED = 3, MOST_GROWERS = 200 /* in a process */ };

static struct curve curve_of(const struct part *part)
{
	const struct trend *trend = &part->process->trend;
	struct curve curve = {.count = trend->samples};
	for (unsigned i = 0; i < curve.count; i++)
		curve.allocated[i] =
		        process_collection(part->process, trend->sampled[i])->allocated;
	for (struct site **site = part->sites; site < part->end; site++)
		for (unsigned i = 0; i < curve.count; i++)
			curve.left[i] += (*site)->trend.samples[i];
	return curve;
}

static const struct collection *collection_of_point(const struct part *part, unsigned point)
{
	return process_collection(part->process, part->process->trend.sampled[point]);
}

static const char *course(struct finder *finder, const struct part *part, const struct curve *curve,
                          unsigned point)
{
	return finder_phrase(
	        finder, "%s at %s", finder_bytes(finder, curve->left[point]),
	        text_time(finder_moment(finder, collection_of_point(part, point)->time)).text);
}

/*
 * Finds the lowest point in [point, end). It lies on the curve's floor, so the figures shown rise.
 */
static unsigned lowest_from(const struct curve *curve, unsigned point, unsigned end)
{
	unsigned lowest = point;
	for (; point < end; point++)
		lowest = curve->left[point] < curve->left[lowest] ? point : lowest;
	return lowest;
}

static const char *whereabouts(struct finder *finder, const struct grower *grower)
{
	const char *site =
	        finder_shortened(finder, names_site(finder->report->symbols, grower->site));
	return finder_phrase(
	        finder, "%s%s%s",
	        *grower->site->type ? finder_phrase(finder, " It is made at %s.", site) : "",
	        grower->holder ? finder_phrase(finder, " It is held by %s.", grower->holder) : "",
	        grower->points < grower->part.process->trend.samples
	                ? " It was released only near the end."
	                : "");
}

static const char *advice(const struct process *process)
{
	return process->has_snapshot || process->start_flags & WIRE_START_HEAP
	               ? ""
	               : " Record with --heap to see what holds it.";
}

static const char *company(struct finder *finder, const GPtrArray *names, double gain)
{
	GString *text = g_string_new(NULL);
	for (unsigned i = 0; i < MIN(names->len, FOLDED_NAMED); i++)
		g_string_append_printf(text, "%s%s",
		                       !i ? " These grow with it and are part of the same leak: "
		                       : i + 1 < names->len ? ", "
		                                            : " and ",
		                       finder_shortened(finder, names->pdata[i]));
	if (names->len > FOLDED_NAMED)
		g_string_append_printf(text, " and %u more", names->len - FOLDED_NAMED);
	if (names->len)
		g_string_append_printf(text, ". Together they gained %s.",
		                       finder_bytes(finder, gain));
	return finder_keep(finder, text);
}

static void add_growth(struct finder *finder, const struct grower *grower, const GPtrArray *growers)
{
	const struct part *part = &grower->part;
	struct curve curve = curve_of(part);
	curve.count = grower->points;
	const unsigned last = curve.count - 1,
	               first = lowest_from(&curve, MIN(curve_point_at(&curve, 0.33), last - 2),
	                                   last - 1),
	               middle = lowest_from(
	                       &curve, CLAMP(curve_point_at(&curve, 0.67), first + 1, last - 1),
	                       last);
	GPtrArray *folded = g_ptr_array_new();
	double gain = 0;
	FOR_EACH (struct grower, other, growers) {
		gain += other->head == grower ? other->gain : 0;
		if (other->head == grower && other != grower)
			g_ptr_array_add(folded, (void *)other->name);
	}
	const char *cure = finder_cure(grower->site, CURE_GROWTH);
	const bool can_ask_why = !finder->folders[1] && grower->holder;
	finder_add(
	        finder, part->process,
	        finder_phrase(
	                finder,
	                "%s keeps growing. Live after a collection: %s, %s and %s.%s%s%s%s%s",
	                finder_shortened(finder, grower->name), course(finder, part, &curve, first),
	                course(finder, part, &curve, middle), course(finder, part, &curve, last),
	                whereabouts(finder, grower), company(finder, folded, gain),
	                advice(part->process), *cure ? " " : "", cure),
	        (struct finding){
	                FINDING_GROWTH, grower->name,
	                .weight = WEIGHT_OF_LEAK + finder_share_of_heap(finder, gain),
	                .command = can_ask_why ? finder_command(finder, "why", grower->name)
	                                       : finder_callers_command(finder, part),
	                .site = names_site(finder->report->symbols, grower->site),
	                .holder = grower->holder, .folded = folded,
	                .evidence = {
	                        {"from_bytes", curve.left[first]},
	                        {"from_ns",
	                         (double)finder_moment(finder,
	                                               collection_of_point(part, first)->time)},
	                        {"to_bytes", curve.left[last]},
	                        {"to_ns", (double)finder_moment(
	                                          finder, collection_of_point(part, last)->time)},
	                        {"gained_bytes", gain}}});
}

/* Gains are summed by line, because with stacks several sites share one line. */
static struct grower grower_of(struct finder *finder, const struct part *part,
                               const struct curve *curve)
{
	const unsigned first = curve_point_at(curve, 0.25), last = curve->count - 1;
	g_autoptr(GHashTable) gains = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	struct grower grower = {*part, names_type(finder->report->symbols, *part->sites),
	                        curve_growth(curve), .site = *part->sites};
	double most = 0, objects = 0, bytes = 0;
	for (struct site **at = part->sites; at < part->end; at++) {
		const struct site *site = *at;
		const char *line = names_site(finder->report->symbols, site);
		const double gain = MAX(site->trend.samples[last] - site->trend.samples[first], 0);
		double *sum = g_hash_table_lookup(gains, line);
		if (!sum)
			g_hash_table_insert(gains, (void *)line, sum = g_new0(double, 1));
		grower.site = (*sum += gain) > most ? site : grower.site;
		most = MAX(most, *sum);
		bytes += gain;
		objects += gain * site->tally.born / MAX(site->tally.bytes, 1);
	}
	grower.size = objects > 0 ? bytes / objects : 0;
	return grower;
}

/*
 * Objects that main() held are dead at the exit, even if they grew for the whole run. They still
 * count as a leak, unless building them was most of the program's work.
 */
static void judge_type(struct finder *finder, const struct part *part, void *by_process)
{
	struct curve curve = curve_of(part);
	double pinned = 0; /* by finalizer cycles, which get their own finding */
	for (struct site **site = part->sites; site < part->end; site++)
		pinned += (*site)->pinned_bytes;
	if (curve.count < 2 || (pinned > 0 && pinned > 0.9 * curve.left[curve.count - 1]))
		return;
	const unsigned points = curve_points_before_fall(&curve);
	if (points < curve.count &&
	    collection_of_point(part, points - 1)->live_bytes > curve.allocated[points - 1] / 4)
		return;
	curve.count = points;
	if (curve_growth(&curve) < MAX(LEAST_GROWTH, LEAST_SAMPLES * (double)part->process->sample))
		return;
	GPtrArray *growers = g_hash_table_lookup(by_process, part->process);
	struct grower grower = grower_of(finder, part, &curve);
	grower.points = points;
	if (!growers)
		g_hash_table_insert(by_process, (void *)part->process,
		                    growers = g_ptr_array_new_with_free_func(g_free));
	g_ptr_array_add(growers, g_memdup2(&grower, sizeof grower));
}

static int most_gain_first(const void *left, const void *right)
{
	const struct grower *a = *(struct grower *const *)left, *b = *(struct grower *const *)right;
	return (a->gain < b->gain) - (a->gain > b->gain);
}

void find_growth(struct finder *finder)
{
	g_autoptr(GHashTable) by_process =
	        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
	finder_for_each_part(finder, BY_TYPE, judge_type, by_process);
	FOR_EACH (struct process, process, finder->report->model->processes) {
		GPtrArray *growers = g_hash_table_lookup(by_process, process);
		if (!growers)
			continue;
		g_ptr_array_sort(growers, most_gain_first);
		g_ptr_array_set_size(growers, (int)MIN(growers->len, MOST_GROWERS));
		leaks_find(finder, process, growers);
		FOR_EACH (struct grower, grower, growers)
			if (grower->head == grower)
				add_growth(finder, grower, growers);
	}
}
