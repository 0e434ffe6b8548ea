#include "summaries.h"

#include "format/wire.h"

static void clear_moment(void *moment)
{
	g_array_unref(((struct past_moment *)moment)->live);
}

static void summaries_free(struct summaries *summaries)
{
	g_array_unref(summaries->moments);
	g_array_unref(summaries->totals);
	g_hash_table_unref(summaries->bytes_by_site);
	g_free(summaries);
}

void summaries_begin(struct process *process, const struct summary_head *head)
{
	const struct summaries summaries = {*head,
	                                    g_array_new(FALSE, FALSE, sizeof(struct past_moment)),
	                                    g_array_new(FALSE, FALSE, sizeof(struct site_totals)),
	                                    g_hash_table_new_full(NULL, NULL, NULL, g_free)};
	g_array_set_clear_func(summaries.moments, clear_moment);
	g_clear_pointer(&process->summaries, summaries_free);
	process->summaries = g_memdup2(&summaries, sizeof summaries);
	process->free_summaries = summaries_free;
}

uint64_t process_start_time(const struct process *process)
{
	return process->summaries ? MIN(process->summaries->head.start_time, process->first_time)
	                          : process->first_time;
}

bool process_lacks_earlier_births(const struct process *process)
{
	return process->start_flags & (WIRE_START_LATE | WIRE_START_FORKED) ||
	       (!process->summaries &&
	        (!process->started || process->trend.first_id > MAX(process->first_id, 1)));
}

struct tally summaries_tally(const struct process *process, const struct summary_totals *totals)
{
	const bool has_freed_all = process->ended && process->end_flags & WIRE_END_DISCARDED;
	const double born = (double)totals->born, died = (double)totals->died,
	             alive = has_freed_all ? 0 : MAX(born - died - (double)totals->freed, 0);
	return (struct tally){.born = born,
	                      .died = died,
	                      .freed = MAX(born - died - alive, 0),
	                      .alive = alive,
	                      .bytes = (double)totals->bytes,
	                      .alive_bytes = has_freed_all ? 0 : (double)totals->alive_bytes,
	                      .peak_bytes = (double)totals->peak_bytes};
}

/*
 * Leaves in a tally only how many objects the events have given a lifetime or an age, as negative
 * numbers. Adding the totals of the whole run then gives the objects that have neither.
 */
static void keep_only_timed(struct tally *tally, bool keeps_peak)
{
	*tally = (struct tally){.peak_bytes = keeps_peak ? tally->peak_bytes : 0,
	                        .untimed_gone = -tally->died - tally->freed,
	                        .untimed_alive = -tally->alive};
}

static void add_untimed(struct tally *sum, struct tally tally, bool keeps_peak)
{
	tally.peak_bytes = keeps_peak ? 0 : tally.peak_bytes;
	tally.untimed_gone = tally.died + tally.freed;
	tally.untimed_alive = tally.alive;
	tally_add(sum, &tally);
}

static void add_trend(struct site *site, const struct summary_totals *totals)
{
	struct site_trend *trend = &site_figures(site)->trend;
	struct site_rarities *rarities = site_rarities(site);
	trend->span = birth_span_join(trend->span, (struct birth_span){(double)totals->first_work,
	                                                               (double)totals->last_work,
	                                                               (double)totals->longest_gap,
	                                                               totals->last_time});
	rarities->large_blocks += (double)totals->large_blocks;
	rarities->large_bytes += (double)totals->large_bytes;
	rarities->largest = MAX(rarities->largest, totals->largest);
}

static void reset_tag(G_GNUC_UNUSED void *name, void *tag, void *keeps_peak)
{
	keep_only_timed(&((struct tag *)tag)->objects.tally, *(bool *)keeps_peak);
}

static void book_sites_and_tags(struct process *process, bool keeps_peak)
{
	FOR_EACH (struct site, site, process->sites) {
		if (site->is_found || !site_has_figures(site))
			continue;
		keep_only_timed(&site_figures(site)->tally, keeps_peak);
		site_figures(site)->trend.span = (struct birth_span){0};
		site_rarities(site)->large_blocks = site_rarities(site)->large_bytes = 0;
	}
	g_hash_table_foreach(process->tags, reset_tag, &keeps_peak);
	process->trend.work = process->trend.allocated = 0;
	FOR_EACH_ITEM (const struct site_totals, some, process->summaries->totals) {
		const struct tally tally = summaries_tally(process, &some->totals);
		add_trend(some->site, &some->totals);
		process->trend.work += tally.bytes;
		if (!site_is_counted(some->site))
			continue;
		process->trend.allocated += tally.bytes;
		add_untimed(&site_figures(some->site)->tally, tally, keeps_peak);
		struct tag *tag = process_tag(process, some->tag);
		if (tag)
			add_untimed(&tag->objects.tally, tally, keeps_peak);
	}
}

/* A summary does not tell threads apart. What the events do not account for goes to the thread 0.
 */
static void book_threads(struct process *process, bool keeps_peak)
{
	struct tally all = {0}, timed = {0};
	FOR_EACH (const struct site, site, process->sites)
		tally_add(&all, &site->figures->tally);
	FOR_EACH (struct thread, thread, process->threads) {
		thread->objects.tally.peak_bytes *= keeps_peak;
		tally_add(&timed, &thread->objects.tally);
	}
	struct tally rest = {.died = MAX(all.died - timed.died, 0),
	                     .freed = MAX(all.freed - timed.freed, 0),
	                     .alive = MAX(all.alive - timed.alive, 0),
	                     .bytes = MAX(all.bytes - timed.bytes, 0),
	                     .alive_bytes = MAX(all.alive_bytes - timed.alive_bytes, 0),
	                     .peak_bytes = MAX(all.peak_bytes - timed.peak_bytes, 0)};
	rest.born = rest.died + rest.freed + rest.alive;
	add_untimed(&process_thread(process, 0)->objects.tally, rest, false);
}

/* Returns the latest moment at or before the time, or null. */
static const struct past_moment *moment_by(const struct summaries *summaries, uint64_t time)
{
	const struct past_moment *latest = NULL;
	FOR_EACH_ITEM (const struct past_moment, moment, summaries->moments)
		latest = moment->figures.time <= time ? moment : latest;
	return latest;
}

static void book_moments(const struct summaries *summaries)
{
	for (unsigned i = 0; i < summaries->moments->len; i++) {
		struct past_moment *moment =
		        &g_array_index(summaries->moments, struct past_moment, i);
		FOR_EACH_ITEM (const struct site_amount, amount, moment->live) {
			if (!site_is_counted(amount->site))
				continue;
			double *bytes = g_hash_table_lookup(summaries->bytes_by_site, amount->site);
			if (!bytes)
				g_hash_table_insert(
				        summaries->bytes_by_site, amount->site,
				        bytes = g_new0(double, summaries->moments->len));
			bytes[i] += amount->bytes;
			moment->counted_bytes += amount->bytes;
		}
	}
}

/* With --focus, the live bytes after a collection are known only from the latest moment. */
static void book_collections(struct process *process)
{
	const bool has_focus = process->model->interests.is_in_focus;
	FOR_EACH_ITEM (struct collection, collection, process->collections) {
		const struct past_moment *moment =
		        has_focus || !collection->has_live_total
		                ? moment_by(process->summaries, collection->time)
		                : NULL;
		collection->live_bytes = collection->unfocused_live_bytes =
		        collection->has_live_total ? collection->live_total
		        : moment                   ? moment->live_bytes
		                                   : collection->unfocused_live_bytes;
		if (has_focus)
			collection->live_bytes = moment ? moment->counted_bytes : 0;
	}
}

/* A snapshot may have found more live bytes than any collection did. Its peak then stands. */
void summaries_book(struct process *process)
{
	const struct summaries *summaries = process->summaries;
	if (!summaries)
		return;
	const struct summary_head *head = &summaries->head;
	double peak = 0;
	FOR_EACH_ITEM (const struct site_totals, some, summaries->totals)
		peak += (double)some->totals.peak_bytes;
	const bool keeps_peak = process->peak.bytes >= peak + 1 + (double)process->sample;
	if (!keeps_peak)
		process->peak = (struct peak){.time = head->peak_time, .bytes = peak};
	process->peak.at_most = MAX(process->peak.bytes, (double)head->most_bytes);
	process->trend.first_id = head->first_id;
	process->trend.next_id = head->next_id;
	if (head->is_final && head->time < process->first_time)
		process->first_time = process->last_time = head->time;
	process->last_time = MAX(process->last_time, head->time);
	book_sites_and_tags(process, keeps_peak);
	if (!process->model->interests.tags)
		book_threads(process, keeps_peak);
	book_moments(summaries);
	book_collections(process);
}

double summaries_site_bytes_by(const struct site *site, uint64_t time)
{
	const struct summaries *summaries = site->process->summaries;
	const double *bytes = g_hash_table_lookup(summaries->bytes_by_site, site);
	const struct past_moment *moment = bytes ? moment_by(summaries, time) : NULL;
	return moment ? bytes[moment - (const struct past_moment *)summaries->moments->data] : 0;
}

struct live_range summaries_bytes_between(const struct process *process, uint64_t from, uint64_t to)
{
	const struct summaries *summaries = process->summaries;
	const struct past_moment *latest = moment_by(summaries, to);
	struct live_range range = {0};
	if (from > process->last_time || to < summaries->head.start_time)
		return range;
	range.most = range.live = latest ? latest->counted_bytes : 0;
	if (process->model->interests.is_in_focus)
		return range;
	/* A moment has the most bytes since the moment before it. */
	FOR_EACH_ITEM (const struct past_moment, moment, summaries->moments)
		if (moment->figures.time >= from) {
			range.most = MAX(range.most, (double)moment->figures.most_bytes);
			if (moment->figures.time > to)
				break;
		}
	return range;
}
