#include "course.h"

static void add_collections(struct course *course)
{
	const struct trend *trend = &course->process->trend;
	for (unsigned i = 0; i < trend->samples; i++) {
		const struct collection *collection =
		        process_collection(course->process, trend->sampled[i]);
		course->moments[course->count++] = (struct moment){collection->time,
		                                                   collection->next_id,
		                                                   collection->work,
		                                                   collection->unfocused_live_bytes,
		                                                   i,
		                                                   NULL};
	}
}

static GHashTable *bytes_by_site(const struct live_count *count)
{
	GHashTable *table = g_hash_table_new(NULL, NULL);
	for (unsigned i = 0; i < count->sites->len; i++)
		if (((const struct site *)count->sites->pdata[i])->focus != SITE_LEFT_OUT)
			g_hash_table_insert(table, count->sites->pdata[i],
			                    &g_array_index(count->site_bytes, double, i));
	return table;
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
	course->moments[place] = (struct moment){
	        count->time, count->next_id, work, count->bytes, 0, bytes_by_site(count)};
}

struct course *course_new(const struct process *process)
{
	struct course *course = g_new0(struct course, 1);
	course->process = process;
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

double course_bytes(const struct course *course, unsigned point, const struct site *site)
{
	const struct moment *moment = &course->moments[point];
	if (!moment->site_bytes)
		return trend_sample(site, moment->sample);
	const double *bytes = g_hash_table_lookup(moment->site_bytes, site);
	return bytes ? *bytes : 0;
}

struct curve course_curve(const struct course *course, struct site *const *sites,
                          struct site *const *end)
{
	struct curve curve = {.count = course->count};
	for (unsigned i = 0; i < curve.count; i++) {
		curve.work[i] = course->moments[i].work;
		for (struct site *const *site = sites; site < end; site++)
			curve.left[i] += course_bytes(course, i, *site);
	}
	return curve;
}
