#include "course.h"

#include "model/summaries.h"

static void add_collections(struct course *course)
{
	const struct trend *trend = &course->process->trend;
	for (unsigned i = 0; i < trend->samples; i++) {
		const struct collection *collection =
		        process_collection(course->process, trend->sampled[i]);
		course->moments[course->count++] =
		        (struct moment){collection->time, collection->next_id, collection->work,
		                        collection->unfocused_live_bytes, .sample = i};
	}
}

static GHashTable *bytes_of_moment(const struct past_moment *moment)
{
	GHashTable *table = g_hash_table_new(NULL, NULL);
	FOR_EACH_ITEM (struct site_amount, amount, moment->live)
		if (amount->site->focus != SITE_LEFT_OUT)
			g_hash_table_insert(table, amount->site, &amount->bytes);
	return table;
}

/* Chooses among the summaries' moments as model/trend.h does among collections. */
static void add_summaries(struct course *course)
{
	const GArray *all = course->process->summaries->moments;
	const double width = MAX(course->process->trend.work / TREND_SLOTS, 1);
	double last_slot = -1;
	for (unsigned i = 0; i < all->len && course->count < TREND_SAMPLES; i++) {
		const struct past_moment *moment = &g_array_index(all, struct past_moment, i);
		const double work = (double)moment->figures.work,
		             slot = MIN(floor(work / width), TREND_SLOTS - 1);
		if (slot <= last_slot && i + 2 < all->len)
			continue;
		last_slot = slot;
		course->moments[course->count++] =
		        (struct moment){moment->figures.time, moment->figures.next_id, work,
		                        moment->live_bytes, .site_bytes = bytes_of_moment(moment)};
	}
}

/* A collection does not count the objects that are older than the trace, so neither does this. */
static struct moment moment_of_snapshot(const struct live_count *count, double work)
{
	struct moment moment = {count->time,
	                        count->next_id,
	                        work,
	                        count->bytes,
	                        .site_bytes = g_hash_table_new(NULL, NULL),
	                        .is_snapshot = true};
	for (unsigned i = 0; i < count->sites->len; i++) {
		struct site *site = count->sites->pdata[i];
		double *bytes = &g_array_index(count->site_bytes, double, i);
		if (site->is_found)
			moment.live_bytes -= *bytes;
		else if (site->focus != SITE_LEFT_OUT)
			g_hash_table_insert(moment.site_bytes, site, bytes);
	}
	return moment;
}

/*
 * A snapshot is added only where it is not close to another moment. A snapshot does not say how
 * many bytes had been allocated, so that is estimated from the number of objects.
 */
static void add_snapshot(struct course *course, const struct live_count *count)
{
	const struct trend *trend = &course->process->trend;
	const struct moment start = {0}, end = {.next_id = trend->next_id, .work = trend->work};
	unsigned place = 0;
	while (place < course->count && course->moments[place].next_id < count->next_id)
		place++;
	const struct moment *before = place ? &course->moments[place - 1] : &start,
	                    *after = place < course->count ? &course->moments[place] : &end;
	const uint64_t first_id = MAX(before->next_id, trend->first_id);
	if (count->next_id <= first_id || count->next_id > after->next_id)
		return;
	const double work = before->work + (after->work - before->work) *
	                                           (double)(count->next_id - first_id) /
	                                           (double)(after->next_id - first_id),
	             near = trend->work / TREND_SLOTS;
	if (course->count == CURVE_POINTS || work - before->work < near ||
	    (after != &end && after->work - work < (after->work < trend->work ? near : 1)))
		return;
	memmove(&course->moments[place + 1], &course->moments[place],
	        (course->count++ - place) * sizeof *course->moments);
	course->moments[place] = moment_of_snapshot(count, work);
}

struct course *course_new(const struct process *process)
{
	struct course *course = g_new0(struct course, 1);
	course->process = process;
	if (process->summaries)
		add_summaries(course);
	else
		add_collections(course);
	/* The latest snapshots say the most about growth, so they take their places first. */
	for (unsigned i = process->live_counts ? process->live_counts->len : 0; i-- > 0;)
		add_snapshot(course, process->live_counts->pdata[i]);
	return course;
}

void course_free(struct course *course)
{
	for (unsigned i = 0; i < course->count; i++)
		g_clear_pointer(&course->moments[i].site_bytes, g_hash_table_unref);
	g_free(course);
}

static double bytes_in_table(const struct moment *moment, const struct site *site)
{
	const double *bytes = g_hash_table_lookup(moment->site_bytes, site);
	return bytes ? *bytes : 0;
}

double course_bytes(const struct course *course, unsigned point, const struct site *site)
{
	const struct moment *moment = &course->moments[point];
	double samples[TREND_SAMPLES];
	if (moment->site_bytes)
		return bytes_in_table(moment, site);
	return trend_samples(site, samples) ? samples[moment->sample] : 0;
}

struct curve course_curve(const struct course *course, struct site *const *sites,
                          struct site *const *end)
{
	struct curve curve = {.count = course->count};
	double samples[TREND_SAMPLES];
	for (unsigned i = 0; i < curve.count; i++)
		curve.work[i] = course->moments[i].work;
	for (struct site *const *site = sites; site < end; site++)
		if (trend_samples(*site, samples))
			for (unsigned i = 0; i < curve.count; i++)
				curve.left[i] += course->moments[i].site_bytes
				                         ? 0
				                         : samples[course->moments[i].sample];
	for (unsigned i = 0; i < curve.count; i++)
		for (struct site *const *site = sites; course->moments[i].site_bytes && site < end;
		     site++)
			curve.left[i] += bytes_in_table(&course->moments[i], *site);
	return curve;
}
