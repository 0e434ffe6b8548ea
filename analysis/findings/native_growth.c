/*
 * Finds resident memory that keeps growing outside libgc's heap. gclife does not trace malloc. It
 * says which type's births go along with the growth, and leaves the line to heaptrack.
 */
#include "finder.h"
#include "model/pace.h"
#include "model/resident.h"
#include "names/names.h"

enum { LEAST_GROWTH = 16 * MB, STRETCHES = 5, FEWEST_BIRTHS = 20, MOST_POINTS = 128 };
static const double least_share = 0.3, largest_deviation = 0.2, least_run_ns = 2e9;

struct point {
	uint64_t time;
	double bytes, births;
};

struct companion {
	const struct site *site; /* the type's busiest */
	double births, deviation;
	unsigned remoteness; /* 0 for a type of the program's own */
};

struct growth {
	const struct process *process;
	enum memory_part part;
	GArray *points;
	const struct point *first, *last; /* where it begins and ends */
	GArray *companions; /* the types that keep pace with it, the likeliest first */
};

/* libgc's block headers and its mark stack count as other memory, and grow with its heap. */
static double bytes_of(const struct memory_sample *sample, enum memory_part part)
{
	const double overhead = part == MEMORY_OTHER ? (double)sample->bytes[MEMORY_HEAP] / 4 : 0;
	return MAX((double)sample->bytes[part] - overhead, 0);
}

/* Returns the sites that have made enough objects to have a pace, which are few. */
static GPtrArray *paced_among(struct site *const *sites, size_t count)
{
	GPtrArray *paced = g_ptr_array_new();
	for (size_t i = 0; i < count; i++)
		if (sites[i]->figures->trend.pace)
			g_ptr_array_add(paced, sites[i]);
	return paced;
}

static double births_before(const GPtrArray *sites, uint64_t time)
{
	double sum = 0;
	FOR_EACH (const struct site, site, sites)
		sum += pace_born_before(site, time);
	return sum;
}

/* The births are costly to count, so this is done only once the bytes have shown growth. */
static void count_births(const struct process *process, GArray *points)
{
	g_autoptr(GPtrArray) sites =
	        paced_among((void *)process->sites->pdata, process->sites->len);
	FOR_EACH_ITEM (struct point, point, points)
		point->births = births_before(sites, point->time);
}

static GArray *points_of(const struct process *process, enum memory_part part)
{
	GArray *points = g_array_new(FALSE, FALSE, sizeof(struct point));
	const GArray *samples = process->resident->samples;
	const unsigned count = MIN(samples->len, MOST_POINTS);
	for (unsigned i = 0; i < count; i++) {
		const struct memory_sample *sample = &g_array_index(
		        samples, struct memory_sample, i * (samples->len - 1) / (count - 1));
		g_array_append_vals(points,
		                    &(struct point){sample->time, bytes_of(sample, part), 0}, 1);
	}
	return points;
}

static double progress(const struct point *point, bool by_births)
{
	return by_births ? point->births : (double)point->time;
}

/* Interpolates the bytes at which the process reached a time or a number of births. */
static double bytes_at(const struct growth *growth, double wanted, bool by_births)
{
	const struct point *point = growth->first;
	while (point + 1 < growth->last && progress(point + 1, by_births) < wanted)
		point++;
	const double from = progress(point, by_births),
	             length = progress(point + 1, by_births) - from;
	return point->bytes +
	       (point[1].bytes - point->bytes) * CLAMP((wanted - from) / MAX(length, 1), 0, 1);
}

static bool is_long(const struct growth *growth, bool by_births)
{
	const double end = progress(growth->last, by_births),
	             whole = end - progress((const void *)growth->points->data, by_births);
	return whole > 0 && end - progress(growth->first, by_births) >= whole / 3;
}

/*
 * Data that is loaded and then used makes one step. A leak goes on to the end, over a good part of
 * the run, whether that is measured by time or by the objects that the program makes.
 */
static bool is_steady(const struct growth *growth, bool by_births)
{
	const double from = progress(growth->first, by_births),
	             length = progress(growth->last, by_births) - from,
	             least_gain = (growth->last->bytes - growth->first->bytes) / STRETCHES / 3;
	if (length < (by_births ? FEWEST_BIRTHS : least_run_ns) ||
	    !(is_long(growth, true) || is_long(growth, false)))
		return false;
	unsigned gaining = 0;
	bool gains = false;
	for (int i = 0; i < STRETCHES; i++) {
		gains = bytes_at(growth, from + length * (i + 1) / STRETCHES, by_births) -
		                bytes_at(growth, from + length * i / STRETCHES, by_births) >=
		        least_gain;
		gaining += gains;
	}
	return gains && gaining >= STRETCHES - 1;
}

/* Memory that is mostly given back by the end was no leak. One or two steps are not growth. */
static bool find_span(struct growth *growth)
{
	enum { FEWEST_STEPS = 3 };
	const struct point *start = (const void *)growth->points->data;
	growth->first = start;
	growth->last = start + growth->points->len - 1;
	const double gain = growth->last->bytes - start->bytes;
	unsigned steps = 0;
	for (const struct point *point = start; point < growth->last; point++) {
		if (point->bytes > growth->last->bytes + gain / 4)
			return false;
		growth->first = point->bytes <= start->bytes + gain / 50 ? point : growth->first;
		steps += point[1].bytes > point->bytes + gain / MOST_POINTS / 4;
	}
	return gain >= LEAST_GROWTH && steps >= FEWEST_STEPS;
}

static double deviation_of(const struct growth *growth, const struct part *part, double *births)
{
	g_autoptr(GPtrArray) sites = paced_among(part->sites, (size_t)(part->end - part->sites));
	const double before = births_before(sites, growth->first->time),
	             gain = growth->last->bytes - growth->first->bytes;
	double most = 0;
	*births = births_before(sites, growth->last->time) - before;
	if (*births < FEWEST_BIRTHS)
		return 1;
	for (const struct point *point = growth->first; point < growth->last; point++)
		most = MAX(most, fabs((births_before(sites, point->time) - before) / *births -
		                      (point->bytes - growth->first->bytes) / gain));
	return most;
}

/* Strings, arrays and a library's helpers are made along with nearly everything. Helpers tend to be
 * nested in other types. */
static unsigned remoteness_of(struct symbols *symbols, const struct part *part,
                              const struct site *site)
{
	if (!names_show_type(symbols, site) ||
	    language_has_container(language_of_site(site), part->row->plain_name))
		return 2;
	return !names_is_own(symbols, site) || strstr(part->row->plain_name, "::");
}

static void try_type(struct finder *finder, const struct part *part, void *data)
{
	struct growth *growth = data;
	struct companion type = {.site = *part->sites};
	type.deviation =
	        part->process == growth->process ? deviation_of(growth, part, &type.births) : 1;
	if (type.deviation > largest_deviation)
		return;
	for (struct site **site = part->sites; site < part->end; site++)
		type.site = (*site)->figures->tally.born > type.site->figures->tally.born
		                    ? *site
		                    : type.site;
	type.remoteness = remoteness_of(finder->report->symbols, part, type.site);
	g_array_append_val(growth->companions, type);
}

static int likeliest_first(const void *left, const void *right)
{
	const struct companion *a = left, *b = right;
	if (a->remoteness != b->remoteness)
		return a->remoteness < b->remoteness ? -1 : 1;
	return (a->deviation > b->deviation) - (a->deviation < b->deviation);
}

static const char *pace_text(struct finder *finder, const struct growth *growth)
{
	enum { MOST_NAMED = 3 };
	struct symbols *symbols = finder->report->symbols;
	const struct companion *types = (const void *)growth->companions->data;
	const unsigned count = growth->companions->len;
	if (!count || !types)
		return growth->process->summaries
		               ? "Too few births are left in the trace to name a type."
		               : "No type's births keep pace with it.";
	const bool has_type = names_show_type(symbols, types->site);
	GString *text = g_string_new(NULL);
	g_string_printf(
	        text, "It keeps pace with the births of %s%s %s, at about %s for each",
	        has_type ? names_type(symbols, types->site) : "objects",
	        has_type ? ", made at" : " at", names_site(symbols, types->site),
	        text_bytes((growth->last->bytes - growth->first->bytes) / types->births).text);
	for (unsigned i = 1; i < MIN(count, MOST_NAMED); i++)
		g_string_append_printf(text, "%s %s", i == 1 ? "; also with those of" : ",",
		                       names_type(symbols, types[i].site));
	if (count > MOST_NAMED)
		g_string_append_printf(text, " and %u more", count - MOST_NAMED);
	return finder_keep(finder, g_string_append_c(text, '.'));
}

static char *heaptrack_command(const struct process *process)
{
	const char *program = process->program;
	FOR_EACH (const struct module, module, process->modules)
		if (strcmp(basename(module->path), process->program) == 0)
			program = module->path;
	GString *text = g_string_new("heaptrack -o malloc-leaks ");
	text_append_argument(text, program);
	g_string_append(text, "; heaptrack_print -l -p0 -a0 -T0 malloc-leaks.*");
	return g_string_free(text, FALSE);
}

static void add_finding(struct finder *finder, struct growth *growth)
{
	const struct process *process = growth->process;
	const struct memory_sample *last = resident_at(process->resident, growth->last->time);
	const struct point *start = (const void *)growth->points->data;
	const double gain = growth->last->bytes - start->bytes;
	const bool is_malloc = growth->part == MEMORY_MALLOC || last->flags & MEMORY_MALLOC_UNKNOWN;
	const struct stake stake = finder_stake_in_memory(process, gain);
	finder_for_each_part(finder, BY_TYPE, try_type, growth);
	g_array_sort(growth->companions, likeliest_first);
	const struct companion *type =
	        growth->companions->len ? (void *)growth->companions->data : NULL;
	const struct site *site = type ? type->site : NULL;
	finder_add(finder, process,
	           finder_phrase(
	                   finder,
	                   "Memory keeps growing %s, and not in libgc's heap, which has %s. It "
	                   "went from %s at %s to %s at %s; "
	                   "the growth is %s. %s %s %s",
	                   growth->part == MEMORY_MALLOC ? "in malloc"
	                   : is_malloc                   ? "in malloc or in other mappings"
	                                                 : "in mappings from mmap",
	                   text_bytes((double)last->bytes[MEMORY_HEAP]).text,
	                   text_bytes((double)resident_at(process->resident, start->time)
	                                      ->bytes[growth->part])
	                           .text,
	                   text_time(finder_moment(finder, start->time)).text,
	                   text_bytes((double)last->bytes[growth->part]).text,
	                   text_time(finder_moment(finder, growth->last->time)).text,
	                   finder_stake_text(finder, stake), pace_text(finder, growth),
	                   is_malloc
	                           ? language_cure(language_of_process(process), CURE_NATIVE_GROWTH)
	                           : "libgc never releases such memory, so each mmap needs its "
	                             "munmap.",
	                   is_malloc ? "heaptrack finds the line; give the program its arguments:"
	                             : ""),
	           (struct finding){FINDING_NATIVE_GROWTH,
	                            site ? names_type(finder->report->symbols, site) : NULL,
	                            .urgency = URGENCY_OF_LEAK, .stake = stake,
	                            .command = is_malloc ? heaptrack_command(process)
	                                                 : finder_page_command(finder),
	                            .site = site ? names_site(finder->report->symbols, site) : NULL,
	                            .evidence = {{"bytes", gain},
	                                         {"last_bytes", (double)last->bytes[growth->part]},
	                                         {"heap_bytes", (double)last->bytes[MEMORY_HEAP]},
	                                         {"births", type ? type->births : 0}}});
}

/* Growth that finalizers are still to release, or that the heap outgrows, has another cause. */
static bool has_other_cause(const struct growth *growth, double gain)
{
	const struct resident *resident = growth->process->resident;
	double waiting = 0;
	uint64_t time = 0;
	FOR_EACH_ITEM (const struct finalizer_backlog, backlog, growth->process->backlogs) {
		waiting = (backlog->time == time ? waiting : 0) + (double)backlog->malloc_bytes;
		time = backlog->time;
		if (waiting >= gain / 2)
			return true;
	}
	return (double)resident_at(resident, growth->last->time)->bytes[MEMORY_HEAP] -
	               (double)g_array_index(resident->samples, struct memory_sample, 0)
	                       .bytes[MEMORY_HEAP] >
	       gain;
}

static void judge(struct finder *finder, const struct process *process, enum memory_part part)
{
	g_autoptr(GArray) points = points_of(process, part),
	                  companions = g_array_new(FALSE, FALSE, sizeof(struct companion));
	struct growth growth = {process, part, .points = points, .companions = companions};
	if (!find_span(&growth))
		return;
	const double gain = growth.last->bytes - growth.first->bytes;
	if (finder_stake_in_memory(process, gain).share < least_share ||
	    has_other_cause(&growth, gain))
		return;
	count_births(process, points);
	if (is_steady(&growth, true) || is_steady(&growth, false))
		add_finding(finder, &growth);
}

void find_native_growth(struct finder *finder)
{
	FOR_EACH (const struct process, process, finder->report->model->processes) {
		const struct resident *resident = process->resident;
		if (!resident || resident->samples->len < 2 || resident->own_peak < LEAST_GROWTH ||
		    !resident->recent[0].time || resident->recent[0].flags & MEMORY_HEAP_UNKNOWN)
			continue;
		judge(finder, process, MEMORY_MALLOC);
		judge(finder, process, MEMORY_OTHER);
	}
}
