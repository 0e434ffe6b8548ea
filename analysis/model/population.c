#include "population.h"

#include "trace/wire.h"

#include <math.h>

enum { COHORT_SIZE = 64, FEW_EMPTY = 1024, MOST_OVERTAKEN = 1 << 16 };

/* Up to 64 objects that were born alike. Cohorts stand in the order of their ids. */
struct cohort {
	uint64_t first_id;
	uint64_t present; /* a bit for each that is not gone */
	uint64_t size, time;
	struct site *site;
	struct owner *owner;  /* their thread's, or their tag's */
	uint32_t collections; /* before their birth */
};

struct population {
	struct process *process;
	struct timeline *uncollected;
	const struct object_observer *observer;
	GArray *cohorts;
	size_t empty, cursor;
	uint64_t next_id;
	GHashTable *resized; /* the size, by id, of objects that changed it in place */
	double bytes;
	uint32_t collections;  /* the program's own full ones so far */
	uint64_t first_new_id; /* since the latest collection */
	uint64_t last_proof;   /* the start of the last full collection before that one */
};

/* Some members of a cohort, scaled up if they were sampled. */
struct share {
	double count, bytes;
};

struct population *population_new(struct process *process, struct timeline *uncollected)
{
	struct population *population = g_new(struct population, 1);
	*population =
	        (struct population){.process = process,
	                            .uncollected = uncollected,
	                            .observer = &process->model->interests.objects,
	                            .cohorts = g_array_new(FALSE, FALSE, sizeof(struct cohort)),
	                            .resized = g_hash_table_new(NULL, NULL)};
	return population;
}

void population_free(struct population *population)
{
	g_array_unref(population->cohorts);
	g_hash_table_unref(population->resized);
	g_free(population);
}

static struct cohort *cohort_at(const struct population *population, size_t index)
{
	return &g_array_index(population->cohorts, struct cohort, index);
}

static uint64_t low_bits(uint64_t count)
{
	return count >= COHORT_SIZE ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

double population_weight(struct site *site, uint64_t size)
{
	const struct interests *interests = &site->process->model->interests;
	const uint64_t interval = site->process->sample;
	if (site->focus == SITE_UNJUDGED)
		site->focus = !interests->is_in_focus || interests->is_in_focus(site)
		                      ? SITE_COUNTED
		                      : SITE_LEFT_OUT;
	if (site->focus == SITE_LEFT_OUT)
		return 0;
	return interval ? -1 / expm1(-(double)MAX(size, 1) / (double)interval) : 1;
}

static void change_bytes(struct population *population, uint64_t time, double change)
{
	population->bytes += change;
	timeline_change(population->uncollected, time, change);
}

static void drop_empty_cohorts(struct population *population)
{
	unsigned kept = 0;
	for (size_t i = 0; i < population->cohorts->len; i++)
		if (cohort_at(population, i)->present)
			*cohort_at(population, kept++) = *cohort_at(population, i);
	g_array_set_size(population->cohorts, kept);
	population->empty = population->cursor = 0;
}

static void book_births(struct population *population, const struct births *births,
                        struct owner *owner)
{
	const double weight = population_weight(births->site, births->size);
	const double count = (double)births->count * weight, bytes = count * (double)births->size;
	births->site->tally.born += count;
	births->site->tally.bytes += bytes;
	owner->tally.born += count;
	owner->tally.bytes += bytes;
	change_bytes(population, births->time, bytes);
	trend_born(births->site, births->size, count);
	if (population->observer->born && weight > 0)
		population->observer->born(population->observer->data, births, weight);
}

/* The last cohort that starts at or before an id; the first if none does. Mostly it is near. */
static size_t seek(struct population *population, uint64_t id)
{
	size_t count = population->cohorts->len, low = population->cursor, step = 1;
	if (low >= count || cohort_at(population, low)->first_id > id)
		low = 0;
	for (; low + step < count && cohort_at(population, low + step)->first_id <= id; step *= 2)
		low += step;
	while (step /= 2)
		if (low + step < count && cohort_at(population, low + step)->first_id <= id)
			low += step;
	return population->cursor = low;
}

/* The bits of the cohort's present members with ids from `first` up to, but not at, `end`. */
static uint64_t members_among(const struct cohort *cohort, uint64_t first, uint64_t end)
{
	uint64_t before = first > cohort->first_id ? first - cohort->first_id : 0;
	uint64_t within = end > cohort->first_id ? end - cohort->first_id : 0;
	return cohort->present & low_bits(within) & ~low_bits(before);
}

/*
 * Where new cohorts go; false if their ids are taken. Ids rise, except that plain events in the
 * order of time, as the babeltrace2 plugin writes them, interleave the threads' logs.
 */
static bool find_place(struct population *population, const struct births *births, size_t *place)
{
	const uint64_t id = births->first_id;
	const size_t count = *place = population->cohorts->len;
	if (id + births->count < births->count)
		return false;
	if (id >= population->next_id)
		return true;
	if (population->process->packed || births->count > 1 || !count)
		return false;
	const struct cohort *near = cohort_at(population, *place = seek(population, id));
	*place += near->first_id <= id;
	return near->first_id != id && !members_among(near, id, id + 1) &&
	       count - *place <= MOST_OVERTAKEN;
}

void population_add(struct population *population, const struct births *births)
{
	if (population->empty > FEW_EMPTY && population->empty > population->cohorts->len / 2)
		drop_empty_cohorts(population);
	size_t place;
	if (!find_place(population, births, &place)) {
		population->process->contradictions++;
		return;
	}
	struct owner *owner = births->tag ? &births->tag->objects : &births->thread->objects;
	for (uint64_t done = 0; done < births->count; done += COHORT_SIZE) {
		struct cohort cohort = {births->first_id + done,
		                        low_bits(births->count - done),
		                        births->size,
		                        births->time,
		                        births->site,
		                        owner,
		                        population->collections};
		if (place++ == population->cohorts->len)
			g_array_append_val(population->cohorts, cohort);
		else
			g_array_insert_val(population->cohorts, (unsigned)place - 1, cohort);
	}
	population->next_id = MAX(population->next_id, births->first_id + births->count);
	population->process->born += births->count;
	if (G_UNLIKELY(population->process->collecting_thread) &&
	    population->process->collecting_thread == births->thread->id) {
		population->process->collecting_thread = 0;
		births->site->triggers++;
	}
	book_births(population, births, owner);
}

static struct cohort *cohort_of(struct population *population, uint64_t id)
{
	struct cohort *cohort =
	        population->cohorts->len ? cohort_at(population, seek(population, id)) : NULL;
	if (cohort && members_among(cohort, id, id + 1))
		return cohort;
	population->process->contradictions++;
	return NULL;
}

bool population_look_up(struct population *population, uint64_t id, struct site **site,
                        uint64_t *size)
{
	const struct cohort *cohort =
	        population->cohorts->len ? cohort_at(population, seek(population, id)) : NULL;
	if (!cohort || !members_among(cohort, id, id + 1))
		return false;
	void *resized;
	*site = cohort->site;
	*size = g_hash_table_lookup_extended(population->resized, GSIZE_TO_POINTER(id), NULL,
	                                     &resized)
	                ? GPOINTER_TO_SIZE(resized)
	                : cohort->size;
	return true;
}

static uint64_t take_size(struct population *population, const struct cohort *cohort, uint64_t id)
{
	void *size;
	bool changed =
	        g_hash_table_steal_extended(population->resized, GSIZE_TO_POINTER(id), NULL, &size);
	return changed ? GPOINTER_TO_SIZE(size) : cohort->size;
}

static void tell(const struct population *population, const struct cohort *cohort, struct fate fate)
{
	fate.site = cohort->site;
	fate.first_id = cohort->first_id;
	fate.birth = cohort->time;
	if (population->observer->met && fate.members && cohort->site->focus == SITE_COUNTED)
		population->observer->met(population->observer->data, &fate);
}

/* Those that were resized are no longer like the rest. */
static void tell_end(const struct population *population, const struct cohort *cohort,
                     uint64_t members, enum outcome outcome, uint64_t time)
{
	const double weight = population_weight(cohort->site, cohort->size);
	struct fate fate = {.outcome = outcome, .time = time, .count = weight};
	for (uint64_t rest = members; rest && g_hash_table_size(population->resized);
	     rest &= rest - 1) {
		void *size,
		        *id = GSIZE_TO_POINTER(cohort->first_id + (uint64_t)__builtin_ctzll(rest));
		if (!g_hash_table_lookup_extended(population->resized, id, NULL, &size))
			continue;
		members &= ~(fate.members = rest & -rest);
		fate.size = GPOINTER_TO_SIZE(size);
		fate.bytes = weight * (double)fate.size;
		tell(population, cohort, fate);
	}
	fate.members = members;
	fate.size = cohort->size;
	fate.count = weight * __builtin_popcountll(members);
	fate.bytes = fate.count * (double)fate.size;
	tell(population, cohort, fate);
}

static struct share take(struct population *population, struct cohort *cohort, uint64_t members,
                         enum outcome outcome, uint64_t time)
{
	if (population->observer->met)
		tell_end(population, cohort, members, outcome, time);
	double count = __builtin_popcountll(members), bytes = count * (double)cohort->size;
	for (uint64_t rest = members; rest && g_hash_table_size(population->resized);
	     rest &= rest - 1)
		bytes += (double)take_size(population, cohort,
		                           cohort->first_id + (uint64_t)__builtin_ctzll(rest)) -
		         (double)cohort->size;
	cohort->present &= ~members;
	population->empty += !cohort->present;
	double weight = population_weight(cohort->site, cohort->size);
	return (struct share){count * weight, bytes * weight};
}

static unsigned age_bucket(const struct cohort *cohort, uint64_t time)
{
	return time_bucket(time > cohort->time ? time - cohort->time : 0);
}

static void count_lifetime(const struct cohort *cohort, unsigned slot, double count)
{
	sparse_lifetimes_count(&cohort->site->lifetimes, slot, count);
	sparse_lifetimes_count(&cohort->owner->lifetimes, slot, count);
}

struct end {
	bool freed;
	uint64_t last_seen, found; /* times */
	uint32_t collections;      /* that left the object alive, since the process began */
};

static struct share book_end(struct population *population, struct cohort *cohort, uint64_t members,
                             const struct end *end)
{
	struct share share =
	        take(population, cohort, members, end->freed ? FATE_FREED : FATE_DIED, end->found);
	if (end->freed)
		trend_changed(cohort->site, -share.bytes);
	else
		trend_died(cohort->site, share.bytes);
	unsigned least = age_bucket(cohort, end->last_seen), most = age_bucket(cohort, end->found);
	unsigned survived = survival_bucket(end->collections > cohort->collections
	                                            ? end->collections - cohort->collections
	                                            : 0);
	struct tally *tallies[] = {&cohort->site->tally, &cohort->owner->tally};
	for (size_t i = 0; i < G_N_ELEMENTS(tallies); i++)
		*(end->freed ? &tallies[i]->freed : &tallies[i]->died) += share.count;
	count_lifetime(cohort, LIFETIME_SLOT(lived_at_least, least), share.count);
	count_lifetime(cohort, LIFETIME_SLOT(lived_at_most, most), share.count);
	count_lifetime(cohort, LIFETIME_SLOT(survived, survived), share.count);
	population->process->gone += (uint64_t)__builtin_popcountll(members);
	return share;
}

static struct collection *collection_back(const struct population *population, unsigned back)
{
	GArray *all = population->process->collections;
	return all->len > back ? &g_array_index(all, struct collection, all->len - 1 - back) : NULL;
}

static bool counts_as_survived(const struct collection *collection)
{
	return !collection->census && !collection->is_partial;
}

void population_died(struct population *population, uint64_t first_id, uint64_t count)
{
	struct process *process = population->process;
	struct collection *last = collection_back(population, 0);
	const struct end end = {.last_seen = population->last_proof,
	                        .found = last ? last->time : process->last_time,
	                        .collections = population->collections -
	                                       (last && counts_as_survived(last))};
	const uint64_t expected = process->gone + count, end_id = first_id + count;
	double bytes = 0;
	for (size_t i = seek(population, first_id);
	     i < population->cohorts->len && cohort_at(population, i)->first_id < end_id; i++) {
		uint64_t members = members_among(cohort_at(population, i), first_id, end_id);
		if (members)
			bytes +=
			        book_end(population, cohort_at(population, i), members, &end).bytes;
		population->cursor = i;
	}
	process->contradictions += process->gone != expected;
	if (last)
		last->live_bytes -= bytes;
	change_bytes(population, end.found, -bytes);
}

void population_freed(struct population *population, uint64_t id, uint64_t time)
{
	struct cohort *cohort = cohort_of(population, id);
	const struct end end = {true, time, time, population->collections};
	if (cohort)
		change_bytes(population, time,
		             -book_end(population, cohort, members_among(cohort, id, id + 1), &end)
		                      .bytes);
}

void population_resized(struct population *population, uint64_t id, uint64_t size)
{
	struct cohort *cohort = cohort_of(population, id);
	if (!cohort)
		return;
	double change = ((double)size - (double)take_size(population, cohort, id)) *
	                population_weight(cohort->site, cohort->size);
	g_hash_table_insert(population->resized, GSIZE_TO_POINTER(id), GSIZE_TO_POINTER(size));
	cohort->site->tally.bytes += MAX(change, 0);
	cohort->owner->tally.bytes += MAX(change, 0);
	change_bytes(population, cohort->time, change);
	trend_changed(cohort->site, change);
	tell(population, cohort,
	     (struct fate){.outcome = FATE_RESIZED,
	                   .members = members_among(cohort, id, id + 1),
	                   .size = size,
	                   .time = cohort->time,
	                   .bytes = change});
}

/* `next` is null after the last. */
static void settle(struct population *population, const struct collection *next)
{
	struct process *process = population->process;
	if (process->trend.settled == process->collections->len)
		return;
	trend_settle(process, !next || next->census);
	if (population->observer->settled)
		population->observer->settled(population->observer->data, process,
		                              next ? next->time : UINT64_MAX);
}

/* Other threads go on as soon as the marking is over, and their births come before its record. */
static void exempt_the_newest(struct population *population, uint64_t time)
{
	for (size_t i = population->cohorts->len;
	     i-- > 0 && cohort_at(population, i)->first_id >= population->first_new_id;)
		cohort_at(population, i)->collections += cohort_at(population, i)->time > time;
}

void population_paused(struct population *population, uint64_t time, uint64_t length)
{
	struct process *process = population->process;
	g_array_append_vals(process->pauses,
	                    &(struct pause){time, length, process->collections->len + 1}, 1);
}

void population_swept(struct population *population)
{
	if (population->observer->swept && population->process->collections->len)
		population->observer->swept(population->observer->data, population->process);
}

void population_collected(struct population *population, struct collection collection)
{
	const struct collection *last = collection_back(population, 0);
	population->process->contradictions += collection.number != (last ? last->number : 0) + 1;
	settle(population, &collection);
	collection.live_bytes = population->bytes;
	collection.allocated = population->process->trend.allocated;
	if (last && !last->is_partial)
		population->last_proof = last->start;
	if (!collection.census)
		population_paused(population, collection.time, collection.pause);
	if (counts_as_survived(&collection)) {
		exempt_the_newest(population, collection.time);
		population->collections++;
	}
	population->first_new_id = population->next_id;
	g_array_append_val(population->process->collections, collection);
}

static void free_all(struct population *population, uint64_t time)
{
	const struct end end = {true, time, time, population->collections};
	for (size_t i = 0; i < population->cohorts->len; i++) {
		struct cohort *cohort = cohort_at(population, i);
		change_bytes(population, time,
		             -book_end(population, cohort, cohort->present, &end).bytes);
	}
}

void population_close(struct population *population)
{
	const uint64_t now = population->process->last_time;
	if (population->process->ended && population->process->end_flags & WIRE_END_DISCARDED)
		free_all(population, now);
	if (population->process->ended) /* or its last deaths may be missing */
		settle(population, NULL);
	for (size_t i = 0; i < population->cohorts->len; i++) {
		struct cohort *cohort = cohort_at(population, i);
		struct share share = take(population, cohort, cohort->present, FATE_ALIVE, now);
		struct tally *tallies[] = {&cohort->site->tally, &cohort->owner->tally};
		for (size_t j = 0; j < G_N_ELEMENTS(tallies); j++) {
			tallies[j]->alive += share.count;
			tallies[j]->alive_bytes += share.bytes;
		}
		if (share.count <= 0)
			continue;
		count_lifetime(cohort, LIFETIME_SLOT(age, age_bucket(cohort, now)), share.count);
		count_lifetime(
		        cohort,
		        LIFETIME_SLOT(alive_survived, survival_bucket(population->collections -
		                                                      cohort->collections)),
		        share.count);
	}
	g_free(g_array_steal(population->cohorts, NULL));
	population->empty = 0;
	change_bytes(population, now, -population->bytes);
}
