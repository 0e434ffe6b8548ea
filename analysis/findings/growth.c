/* Words a finding for each leak. growers.h finds the growing types, and leaks.h groups them. */
#include "format/wire.h"
#include "leaks.h"
#include "names/names.h"
#include "turnover.h"

enum { FOLDED_NAMED = 3, MOST_GROWERS = 200 /* in a process */ };

/* What is known about one process while the types are being judged. */
struct search {
	struct course *course;
	GPtrArray *growers;
};

static uint64_t time_of(struct finder *finder, const struct course *course, unsigned point)
{
	return finder_moment(finder, course->moments[point].time);
}

static const char *reading(struct finder *finder, const struct course *course,
                           const struct curve *curve, unsigned point)
{
	return finder_phrase(finder, "%s at %s", finder_bytes(finder, curve->left[point]),
	                     text_time(time_of(finder, course, point)).text);
}

static const char *origin(struct finder *finder, const struct grower *grower)
{
	struct symbols *symbols = finder->report->symbols;
	const struct site *keeper = grower->keeper;
	if (!keeper)
		return *grower->site->type ? finder_phrase(finder, " It is made at %s.",
		                                           names_site(symbols, grower->site))
		                           : "";
	const char *type = names_type(symbols, keeper);
	return finder_phrase(finder, " It is made in a library, and kept alive by %s%s%s.",
	                     names_show_type(symbols, keeper) ? type : "what is made at ",
	                     names_show_type(symbols, keeper) ? ", made at " : "",
	                     names_site(symbols, keeper));
}

static const char *holding(struct finder *finder, const struct grower *grower)
{
	const struct process *process = grower->part.process;
	if (grower->holder)
		return finder_phrase(finder, " It is held by %s%s.", grower->holder,
		                     grower->is_shared ? ", which share it" : "");
	return process->has_snapshot || process->start_flags & WIRE_START_HEAP
	               ? ""
	               : " Record with --heap to see what holds it.";
}

static const char *company(struct finder *finder, const GPtrArray *names)
{
	GString *text = g_string_new(names->len ? " These grow with it: " : "");
	for (unsigned i = 0; i < MIN(names->len, FOLDED_NAMED); i++)
		g_string_append_printf(text, "%s%s",
		                       !i                   ? ""
		                       : i + 1 < names->len ? ", "
		                                            : " and ",
		                       (const char *)names->pdata[i]);
	if (names->len > FOLDED_NAMED)
		g_string_append_printf(text, " and %u more", names->len - FOLDED_NAMED);
	return finder_keep(finder, g_string_append(text, names->len ? "." : ""));
}

/* The three points that a finding shows lie on the curve's floor, so their figures rise. */
struct points {
	unsigned first, middle, last;
};

static struct points points_of(const struct grower *grower)
{
	const struct curve *curve = &grower->curve;
	const unsigned last = curve->count - 1,
	               first = curve_lowest(curve, MIN(grower->growth.first, last - 2), last - 1),
	               halfway = curve_point_at(curve,
	                                        (curve->work[first] / curve->work[last] + 1) / 2);
	return (struct points){
	        first, curve_lowest(curve, CLAMP(halfway, first + 1, last - 1), last), last};
}

static double gain_shown(const struct grower *grower)
{
	const struct points points = points_of(grower);
	return grower->curve.left[points.last] - grower->curve.left[points.first];
}

static const char *sentence_of(struct finder *finder, const struct course *course,
                               const struct grower *grower, const GPtrArray *folded, double gain)
{
	const struct curve *curve = &grower->curve;
	const struct points points = points_of(grower);
	const bool has_snapshot = course->moments[points.first].is_snapshot ||
	                          course->moments[points.middle].is_snapshot ||
	                          course->moments[points.last].is_snapshot;
	const char *cure = finder_cure(grower->site, CURE_GROWTH);
	return finder_phrase(
	        finder,
	        "%s keeps growing. Live%s: %s, %s and %s.%s%s%s%s %s gained %s, %s.%s%s%s%s",
	        grower->name, has_snapshot ? "" : " after a collection",
	        reading(finder, course, curve, points.first),
	        reading(finder, course, curve, points.middle),
	        reading(finder, course, curve, points.last), origin(finder, grower),
	        holding(finder, grower),
	        grower->is_released ? " It was released only near the end." : "",
	        company(finder, folded), folded->len ? "Together they" : "It",
	        finder_bytes(finder, gain),
	        finder_stake_text(finder, finder_stake_in_heap(course->process, gain)),
	        grower->may_be_built
	                ? " Much of what the program allocates stays alive, so this may "
	                  "be data that it needs."
	                : "",
	        grower->may_replace
	                ? " Some of it may only replace objects whose births are not in the trace."
	                : "",
	        *cure ? " " : "", cure);
}

enum { PART_OF_PEAK = 20 };

/*
 * libgc's heap may have been made far larger than the program needs. So a leak that is a trifle in
 * the heap still counts if it is not one in bytes, nor among the live bytes.
 */
static bool is_large_anyway(const struct process *process, double gain)
{
	return gain >= MB && gain >= process->peak.bytes / PART_OF_PEAK;
}

/* What is released in the end cannot fill the heap, so it matters only by its part of the peak. */
static enum urgency urgency_of(const struct grower *grower, double gain)
{
	const bool is_minor =
	        grower->is_released && gain < grower->part.process->peak.bytes / PART_OF_PEAK;
	return grower->may_be_built ? URGENCY_OF_DOUBT
	       : is_minor           ? URGENCY_OF_COST
	                            : URGENCY_OF_LEAK;
}

static void add_growth(struct finder *finder, const struct search *search,
                       const struct grower *grower)
{
	const struct course *course = search->course;
	const struct points points = points_of(grower);
	g_autoptr(GPtrArray) folded = g_ptr_array_new();
	double gain = 0;
	FOR_EACH (struct grower, other, search->growers) {
		gain += other->head == grower ? gain_shown(other) : 0;
		if (other->head == grower && other != grower)
			g_ptr_array_add(folded, (void *)other->name);
	}
	const struct stake stake = finder_stake_in_heap(course->process, gain);
	finder_add(finder, course->process, sentence_of(finder, course, grower, folded, gain),
	           (struct finding){
	                   FINDING_GROWTH, grower->name, .stake = stake,
	                   .urgency = urgency_of(grower, gain),
	                   .is_always_shown = is_large_anyway(course->process, gain),
	                   .command = grower->holder && !finder->folders[1]
	                                      ? finder_why_command(finder, course->process, NULL,
	                                                           grower->name)
	                                      : finder_callers_command(finder, &grower->part),
	                   .site = names_site(finder->report->symbols,
	                                      grower->keeper ? grower->keeper : grower->site),
	                   .holder = grower->holder, .folded = g_ptr_array_ref(folded),
	                   .evidence = {{"from_bytes", grower->curve.left[points.first]},
	                                {"from_ns", (double)time_of(finder, course, points.first)},
	                                {"to_bytes", grower->curve.left[points.last]},
	                                {"to_ns", (double)time_of(finder, course, points.last)},
	                                {"gained_bytes", gain}}});
}

static void search_free(void *data)
{
	struct search *search = data;
	course_free(search->course);
	g_ptr_array_unref(search->growers);
	g_free(search);
}

static void judge_type(struct finder *finder, const struct part *part, void *by_process)
{
	struct search *search = g_hash_table_lookup(by_process, part->process);
	if (!search) {
		search = g_new(struct search, 1);
		*search = (struct search){course_new(part->process),
		                          g_ptr_array_new_with_free_func(g_free)};
		g_hash_table_insert(by_process, (void *)part->process, search);
	}
	struct grower *grower = grower_new(finder, search->course, part);
	if (grower)
		g_ptr_array_add(search->growers, grower);
}

static int most_gain_first(const void *left, const void *right)
{
	const struct grower *a = *(struct grower *const *)left, *b = *(struct grower *const *)right;
	return (a->growth.gain < b->growth.gain) - (a->growth.gain > b->growth.gain);
}

static void say_what_sampling_hides(const struct report *report)
{
	if (report->sample)
		model_say(report->model->notes,
		          "With this sampling, a leak is too small to be seen until it has gained "
		          "about "
		          "%s. A smaller --sample finds smaller leaks.",
		          text_bytes(grower_least_gain(report->sample)).text);
}

void find_growth(struct finder *finder)
{
	say_what_sampling_hides(finder->report);
	g_autoptr(GHashTable) by_process = g_hash_table_new_full(NULL, NULL, NULL, search_free);
	finder_for_each_part(finder, BY_TYPE, judge_type, by_process);
	FOR_EACH (struct process, process, finder->report->model->processes) {
		const struct search *search = g_hash_table_lookup(by_process, process);
		if (!search || !search->growers->len)
			continue;
		g_ptr_array_sort(search->growers, most_gain_first);
		g_ptr_array_set_size(search->growers, (int)MIN(search->growers->len, MOST_GROWERS));
		turnover_remove(search->course, search->growers);
		if (!search->growers->len)
			continue;
		leaks_find(finder, search->course, search->growers);
		FOR_EACH (struct grower, grower, search->growers)
			if (grower->head == grower)
				add_growth(finder, search, grower);
	}
}
