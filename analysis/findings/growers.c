/*
 * A structure that a program builds, such as a parser's tree, rises as steadily as a leak does. The
 * difference lies in the rest of the run. A leak goes on for as long as the program works, and is a
 * small part of what the program allocates. A structure is finished, and then the program moves on.
 */
#include "growers.h"

#include "model/summaries.h"
#include "model/sums.h"
#include "names/names.h"

#include <math.h>

enum { LEAST_GROWTH = 20 * 1000, LEAST_PAUSE_NS = 20 * 1000 * 1000 };
/* These are shares of the bytes allocated that stayed alive. */
static const double survival_when_building = 0.25, survival_without_garbage = 0.8;
/* This share of the run may follow a leak's last birth, as the program shuts down. */
static const double shutdown = 0.05;

double grower_least_gain(uint64_t sample)
{
	return MAX(LEAST_GROWTH, LEAST_SAMPLES * (double)sample);
}

static double site_gain(const struct course *course, const struct grower *grower,
                        const struct site *site)
{
	return course_bytes(course, grower->curve.count - 1, site) -
	       course_bytes(course, grower->growth.first, site);
}

/* Gains are summed by line, because with stacks several sites share one line. */
static void choose_site(struct finder *finder, const struct course *course, struct grower *grower,
                        const GPtrArray *sites)
{
	g_autoptr(GHashTable) gains = sums_new();
	double most = 0, objects = 0, bytes = 0;
	grower->site = sites->pdata[0];
	FOR_EACH (const struct site, site, sites) {
		const char *line = names_site(finder->report->symbols, site);
		const double gain = MAX(site_gain(course, grower, site), 0);
		const double sum = sums_add(gains, line, gain);
		grower->site = sum > most ? site : grower->site;
		most = MAX(most, sum);
		bytes += gain;
		objects += gain * site->figures->tally.born / MAX(site->figures->tally.bytes, 1);
	}
	grower->size = objects > 0 ? bytes / objects : 0;
}

/* Returns when the sites that gained most of the bytes began and ceased to allocate. */
static struct birth_span span_of(const struct course *course, const struct grower *grower,
                                 const GPtrArray *sites)
{
	struct birth_span all = {0};
	double most = 0;
	FOR_EACH (const struct site, site, sites)
		most = MAX(most, site_gain(course, grower, site));
	FOR_EACH (const struct site, site, sites)
		if (site_gain(course, grower, site) >= most / 10)
			all = birth_span_join(all, site->figures->trend.span);
	return all;
}

/*
 * A program can go on working without allocating much. That shows in collections that it asks for.
 * Time alone does not show it, since a server may be idle, unless there was no garbage either.
 */
static bool has_worked_since(const struct process *process, uint64_t time, double survival)
{
	uint64_t end = process->last_time;
	uint64_t all = 0, since = 0;
	FOR_EACH_ITEM (const struct collection, collection, process->collections) {
		end = collection->census ? collection->start : end;
		all += !collection->census;
		since += !collection->census && collection->time > time;
	}
	all = process->summaries ? process->summaries->head.collections : all;
	const uint64_t before = time - MIN(time, process_start_time(process));
	return end > time + MAX(before, LEAST_PAUSE_NS) &&
	       (4 * since > 3 * all || survival >= survival_without_garbage);
}

/* If the objects are released too, the program had a use for them, so less work may follow. */
static bool has_stopped(const struct grower *grower, const struct birth_span *span, double survival)
{
	const struct process *process = grower->part.process;
	const double run = process->trend.work, usual_gap = MIN(1.5 * span->longest_gap, run / 5),
	             allowed = grower->is_released ? shutdown : 2 * shutdown;
	return run - span->last_work > MAX(allowed * run, usual_gap) ||
	       has_worked_since(process, span->last_time, survival);
}

/* Returns the bytes that a site lost in the points from `first` up to `end`, unless it regained
 * them. */
static double lasting_loss(const struct course *course, struct site *site, unsigned first,
                           unsigned end, unsigned count)
{
	const struct curve curve = course_curve(course, &site, &site + 1);
	double before = 0, lowest = INFINITY, highest = 0;
	for (unsigned point = first; point < count; point++) {
		const double bytes = curve.left[point];
		before = point < end ? MAX(before, bytes) : before;
		lowest = point < end ? lowest : MIN(lowest, bytes);
		highest = point < end ? highest : MAX(highest, bytes);
	}
	return before > highest && before - lowest > 3 * (highest - lowest) ? before - highest : 0;
}

/* Returns true if the objects of other sites died for good just as the growth began. */
static bool replaces_a_phase(const struct course *course, const struct grower *grower)
{
	const unsigned onset = grower->growth.first;
	const struct curve *curve = &grower->curve;
	const unsigned first = curve_point_at(
	        curve, curve->work[onset] / curve->work[curve->count - 1] - shutdown);
	double released = 0;
	FOR_EACH (struct site, site, course->process->sites)
		released += lasting_loss(course, site, first, onset + 2, curve->count);
	return released > grower->growth.gain / 6;
}

/* Returns the share of all the bytes allocated during the growth that stayed alive. */
static double survival_during(const struct course *course, const struct grower *grower)
{
	const struct moment *first = &course->moments[grower->growth.first],
	                    *last = &course->moments[grower->curve.count - 1];
	if (last->live_bytes < last[-1].live_bytes / 2) /* the rest of the heap died at the exit */
		last--;
	/* What outlives the release of these objects is no part of the same structure. */
	const double kept = grower->is_released ? course->moments[course->count - 1].live_bytes : 0;
	return (last->live_bytes - MAX(first->live_bytes, kept)) / MAX(last->work - first->work, 1);
}

/*
 * Objects that main() held are dead at the exit even if they were a leak, but so are those of a job
 * that is done. In a lazy language, a leak of unevaluated thunks keeps much of what is allocated.
 */
static bool is_phase(const struct course *course, struct grower *grower, const GPtrArray *sites)
{
	const struct process *process = course->process;
	const struct moment *first = &course->moments[grower->growth.first];
	const struct birth_span span = span_of(course, grower, sites);
	const double survival = survival_during(course, grower);
	const bool is_new_work = span.first_work > first->work - shutdown * process->trend.work;
	grower->may_be_built = survival > survival_when_building;
	if (has_stopped(grower, &span, survival) || (grower->is_released && grower->may_be_built &&
	                                             !language_of_site(grower->site)->is_lazy))
		return true;
	return grower->growth.is_late &&
	       ((is_new_work && (grower->is_released || grower->may_be_built)) ||
	        replaces_a_phase(course, grower));
}

/* Fills in the grower, and returns true, if the objects of these sites keep growing. */
static bool judge_sites(struct finder *finder, const struct course *course, struct grower *grower,
                        const GPtrArray *sites)
{
	struct site *const *first = (struct site *const *)sites->pdata;
	double pinned = 0; /* by finalizer cycles, which get their own finding */
	FOR_EACH (const struct site, site, sites)
		pinned += site->figures->rarities->pinned_bytes;
	grower->curve = course_curve(course, first, first + sites->len);
	if (pinned > 0 && pinned > 0.9 * grower->curve.left[course->count - 1])
		return false;
	grower->curve.count = curve_points_before_fall(&grower->curve);
	grower->is_released = grower->curve.count < course->count;
	grower->growth = curve_growth(&grower->curve);
	if (grower->growth.gain < grower_least_gain(course->process->sample))
		return false;
	choose_site(finder, course, grower, sites);
	return !is_phase(course, grower, sites);
}

/* A line does not grow if its objects only take the place of those from the type's other lines. */
static bool adds_to_its_type(const struct course *course, const struct grower *line)
{
	const struct curve type = course_curve(course, line->part.sites, line->part.end);
	const unsigned end = line->curve.count, first = line->growth.first,
	               middle = (first + end) / 2;
	return type.left[curve_lowest(&type, middle, end)] -
	               type.left[curve_lowest(&type, first, end)] >
	       line->growth.gain / 4;
}

/* Returns a new array with an array of sites for each line of the part. */
static GPtrArray *lines_of(struct finder *finder, const struct part *part)
{
	GPtrArray *lines = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
	for (struct site **site = part->sites; site < part->end; site++) {
		const char *name = names_site(finder->report->symbols, *site);
		GPtrArray *line = g_hash_table_lookup(by_name, name);
		if (!line) {
			g_ptr_array_add(lines, line = g_ptr_array_new());
			g_hash_table_insert(by_name, (void *)name, line);
		}
		g_ptr_array_add(line, *site);
	}
	return lines;
}

/* A type's other lines may come and go so much that the type's own curve hides a leak. */
static bool judge_lines(struct finder *finder, const struct course *course, struct grower *best)
{
	g_autoptr(GPtrArray) lines = lines_of(finder, &best->part);
	struct grower line = *best;
	line.is_one_line = true;
	best->growth.gain = 0;
	FOR_EACH (const GPtrArray, sites, lines)
		if (lines->len > 1 && judge_sites(finder, course, &line, sites) &&
		    line.growth.gain > best->growth.gain && adds_to_its_type(course, &line))
			*best = line;
	return best->growth.gain > 0;
}

bool grower_is_record(const struct grower *grower)
{
	return *grower->site->type &&
	       !language_has_container(language_of_site(grower->site), grower->name);
}

struct grower *grower_new(struct finder *finder, const struct course *course,
                          const struct part *part)
{
	struct grower grower = {.part = *part,
	                        .name = names_type(finder->report->symbols, *part->sites)};
	g_autoptr(GPtrArray) sites = g_ptr_array_new();
	for (struct site **site = part->sites; site < part->end; site++)
		g_ptr_array_add(sites, *site);
	if (part->row->tally.bytes < LEAST_GROWTH || course->count < 2 ||
	    !(judge_sites(finder, course, &grower, sites) || judge_lines(finder, course, &grower)))
		return NULL;
	return g_memdup2(&grower, sizeof grower);
}
