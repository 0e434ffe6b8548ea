#include "population.h"

#include "cohorts.h"
#include "format/wire.h"
#include "tape.h"

struct population {
	struct process *process;
	struct timeline *uncollected;
	const struct object_observer *observer;
	struct cohorts cohorts;
	GPtrArray *awaited; /* the arrays from population_await(); null without any */
	/* A checkpoint copies the members from here on, so they must all be numbers. */
	uint64_t counted_memory; /* its part of the model's tracking_bytes */
	double bytes;
	double unfocused_bytes; /* with those that --focus leaves out */
	uint32_t collections;   /* the program's full collections so far */
	uint64_t first_new_id;  /* the first id born since the latest collection */
	uint64_t last_proof;    /* the start of the full collection before the latest */
};

/* The size of a set of a cohort's members, scaled up if they were sampled. */
struct share {
	double count, bytes;
};

struct population *population_new(struct process *process, struct timeline *uncollected)
{
	struct population *population = g_new(struct population, 1);
	*population = (struct population){.process = process,
	                                  .uncollected = uncollected,
	                                  .observer = &process->model->interests.objects};
	cohorts_start(&population->cohorts);
	return population;
}

void population_free(struct population *population)
{
	cohorts_clear(&population->cohorts);
	g_clear_pointer(&population->awaited, g_ptr_array_unref);
	g_free(population);
}

double population_weight(struct site *site, uint64_t size)
{
	return site_is_counted(site) ? process_sample_weight(site->process, size) : 0;
}

static const struct batch *batch_of(const struct population *population,
                                    const struct cohort *cohort)
{
	return cohorts_batch(&population->cohorts, cohort);
}

static uint64_t size_of(const struct population *population, const struct cohort *cohort)
{
	return cohorts_size(&population->cohorts, cohort);
}

static void change_bytes(struct population *population, uint64_t time, double change)
{
	population->bytes += change;
	timeline_change(population->uncollected, time, change);
}

/* `bytes` is the change in objects that were born with this size, before it is scaled up. */
static void change_unfocused(struct population *population, uint64_t size, double bytes)
{
	struct peak *peak = &population->process->peak;
	population->unfocused_bytes += bytes * process_sample_weight(population->process, size);
	peak->at_most = MAX(peak->at_most, population->unfocused_bytes);
}

static struct gauge *changing_gauge(struct site *site)
{
	if (!site->has_changed)
		trend_note_change(site);
	return &site_figures(site)->trend.live;
}

static void change_gauges(struct site *site, struct owner *owner, double bytes)
{
	gauge_change(changing_gauge(site), site->process, bytes);
	gauge_change(&owner->live, site->process, bytes);
}

static void book_births(struct population *population, const struct births *births,
                        struct owner *owner)
{
	const double weight = population_weight(births->site, births->size);
	const double count = (double)births->count * weight, bytes = count * (double)births->size;
	struct site_figures *figures = site_figures(births->site);
	figures->tally.born += count;
	figures->tally.bytes += bytes;
	owner->tally.born += count;
	owner->tally.bytes += bytes;
	change_bytes(population, births->time, bytes);
	change_unfocused(population, births->size, (double)births->count * (double)births->size);
	change_gauges(births->site, owner, bytes);
	if (!figures->owner)
		figures->owner = owner;
	births->site->has_several_owners |= figures->owner != owner;
	trend_born(births, count);
	if (population->observer->born && weight > 0)
		population->observer->born(population->observer->data, births, weight);
}

static void count_memory(struct population *population)
{
	const uint64_t bytes = cohorts_memory(&population->cohorts);
	population->process->model->tracking_bytes += bytes - population->counted_memory;
	population->counted_memory = bytes;
}

bool population_may_come(const struct population *population, uint64_t id)
{
	struct tape *tape = population->process->model->tape;
	const bool may_come = id >= population->cohorts.next_id;
	return tape ? tape_number(tape, may_come) : may_come;
}

void population_await(struct population *population, GArray *awaited)
{
	tape_spoil(population->process->model->tape); /* only a replay can fill in the array */
	if (!population->awaited)
		population->awaited = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
	g_ptr_array_add(population->awaited, g_array_ref(awaited));
}

static void greet(GArray *awaited, const struct births *births)
{
	struct awaited *all = (void *)awaited->data;
	unsigned low = 0;
	for (unsigned high = awaited->len; low < high;) {
		const unsigned middle = low + (high - low) / 2;
		if (all[middle].id < births->first_id)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < awaited->len && all[low].id - births->first_id < births->count; low++) {
		all[low].site = births->site;
		all[low].size = births->size;
	}
}

static void greet_awaited(struct population *population, const struct births *births)
{
	for (unsigned i = population->awaited->len; i-- > 0;) {
		GArray *awaited = population->awaited->pdata[i];
		greet(awaited, births);
		if (!population_may_come(
		            population,
		            g_array_index(awaited, struct awaited, awaited->len - 1).id))
			g_ptr_array_remove_index_fast(population->awaited, i);
	}
}

void population_add(struct population *population, const struct births *births)
{
	struct owner *owner = births->tag ? &births->tag->objects : &births->thread->objects;
	const bool is_added = cohorts_add(&population->cohorts, births, owner,
	                                  population->collections, !population->process->packed);
	count_memory(population);
	if (!is_added) {
		population->process->contradictions++;
		return;
	}
	population->process->born += births->count;
	if (G_UNLIKELY(population->awaited))
		greet_awaited(population, births);
	if (G_UNLIKELY(population->process->collecting_thread) &&
	    population->process->collecting_thread == births->thread->id) {
		population->process->collecting_thread = 0;
		site_rarities(births->site)->triggers++;
	}
	book_births(population, births, owner);
}

static struct cohort *cohort_of(struct population *population, uint64_t id)
{
	struct cohort *cohort = cohorts_find(&population->cohorts, id);
	population->process->contradictions += !cohort;
	return cohort;
}

bool population_look_up(struct population *population, uint64_t id, struct site **site,
                        uint64_t *size)
{
	struct tape *tape = population->process->model->tape;
	const struct cohort *cohort =
	        tape_is_playing(tape) ? NULL : cohorts_find(&population->cohorts, id);
	struct site *found = cohort ? cohort->site : NULL;
	if (cohort)
		*size = size_of(population, cohort);
	if (cohort && cohort->has_resized)
		cohorts_was_resized(&population->cohorts, id, size);
	if (tape && (found = tape_site(tape, population->process, found)))
		*size = tape_number(tape, cohort ? *size : 0);
	if (found)
		*site = found;
	return found != NULL;
}

static void tell(const struct population *population, const struct cohort *cohort, struct fate fate)
{
	fate.site = cohort->site;
	fate.owner = batch_of(population, cohort)->owner;
	fate.first_id = cohort->first_id;
	fate.birth = batch_of(population, cohort)->time;
	if (population->observer->met && fate.members && cohort->site->focus == SITE_COUNTED)
		population->observer->met(population->observer->data, &fate);
}

/* Tells the observer of the members' fate. Each resized object is reported on its own. */
static void tell_end(const struct population *population, const struct cohort *cohort,
                     uint64_t members, enum outcome outcome, uint64_t time)
{
	const double weight = population_weight(cohort->site, size_of(population, cohort));
	struct fate fate = {.outcome = outcome, .time = time, .count = weight};
	for (uint64_t rest = cohort->has_resized ? members : 0; rest; rest &= rest - 1) {
		if (!cohorts_was_resized(&population->cohorts, cohort_first_of(cohort, rest),
		                         &fate.size))
			continue;
		members &= ~(fate.members = rest & -rest);
		fate.bytes = weight * (double)fate.size;
		tell(population, cohort, fate);
	}
	fate.members = members;
	fate.size = size_of(population, cohort);
	fate.count = weight * cohort_count(members);
	fate.bytes = fate.count * (double)fate.size;
	tell(population, cohort, fate);
}

static inline __attribute__((always_inline)) struct share take(struct population *population,
                                                               struct cohort *cohort,
                                                               uint64_t members,
                                                               enum outcome outcome, uint64_t time)
{
	if (population->observer->met)
		tell_end(population, cohort, members, outcome, time);
	double count = cohort_count(members), bytes = count * (double)size_of(population, cohort);
	if (cohort->has_resized)
		bytes += cohorts_take_growth(&population->cohorts, cohort, members);
	cohorts_remove(&population->cohorts, cohort, members);
	change_unfocused(population, size_of(population, cohort), -bytes);
	const double weight = population_weight(cohort->site, size_of(population, cohort));
	return (struct share){count * weight, bytes * weight};
}

static unsigned age_bucket(const struct batch *batch, uint64_t time)
{
	return time_bucket(time > batch->time ? time - batch->time : 0);
}

static inline void count_lifetime(struct site *site, struct owner *owner, unsigned slot,
                                  double count)
{
	sparse_lifetimes_count(&site_figures(site)->lifetimes, slot, count);
	sparse_lifetimes_count(&owner->lifetimes, slot, count);
}

struct end {
	bool freed;
	uint64_t last_seen, found; /* times */
	uint32_t collections;      /* that left the object alive, since the process began */
};

static struct share book_end(struct population *population, struct cohort *cohort, uint64_t members,
                             const struct end *end)
{
	const struct batch *batch = batch_of(population, cohort);
	struct share share =
	        take(population, cohort, members, end->freed ? FATE_FREED : FATE_DIED, end->found);
	if (end->freed) {
		change_gauges(cohort->site, batch->owner, -share.bytes);
	} else {
		gauge_died(changing_gauge(cohort->site), population->process, share.bytes);
		gauge_died(&batch->owner->live, population->process, share.bytes);
	}
	unsigned least = age_bucket(batch, end->last_seen), most = age_bucket(batch, end->found);
	unsigned survived = survival_bucket(
	        end->collections > batch->collections ? end->collections - batch->collections : 0);
	struct tally *tallies[] = {&site_figures(cohort->site)->tally, &batch->owner->tally};
	for (size_t i = 0; i < G_N_ELEMENTS(tallies); i++)
		*(end->freed ? &tallies[i]->freed : &tallies[i]->died) += share.count;
	count_lifetime(cohort->site, batch->owner, LIFETIME_SLOT(lived_at_least, least),
	               share.count);
	count_lifetime(cohort->site, batch->owner, LIFETIME_SLOT(lived_at_most, most), share.count);
	count_lifetime(cohort->site, batch->owner, LIFETIME_SLOT(survived, survived), share.count);
	population->process->gone += cohort_count(members);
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
	const double unfocused = population->unfocused_bytes;
	double bytes = 0;
	for (struct cohort *cohort = cohorts_first_among(&population->cohorts, first_id, end_id);
	     cohort; cohort = cohorts_next_before(&population->cohorts, cohort, end_id)) {
		const uint64_t members = cohort_members_among(cohort, first_id, end_id);
		if (members)
			bytes += book_end(population, cohort, members, &end).bytes;
		else if (cohort->first_id > first_id)
			/* They are already dead, and a damaged trace may repeat them endlessly. */
			break;
	}
	process->contradictions += process->gone != expected;
	if (last) {
		last->live_bytes -= bytes;
		last->unfocused_live_bytes -= unfocused - population->unfocused_bytes;
	}
	change_bytes(population, end.found, -bytes);
}

void population_freed(struct population *population, uint64_t id, uint64_t time)
{
	struct cohort *cohort = cohort_of(population, id);
	const struct end end = {true, time, time, population->collections};
	if (cohort)
		change_bytes(population, time,
		             -book_end(population, cohort, cohort_members_among(cohort, id, id + 1),
		                       &end)
		                      .bytes);
}

void population_resized(struct population *population, uint64_t id, uint64_t size)
{
	struct cohort *cohort = cohort_of(population, id);
	if (!cohort)
		return;
	const struct batch *batch = batch_of(population, cohort);
	const uint64_t before = cohorts_resize(&population->cohorts, cohort, id, size);
	double change = ((double)size - (double)before) *
	                population_weight(cohort->site, size_of(population, cohort));
	site_figures(cohort->site)->tally.bytes += MAX(change, 0);
	batch->owner->tally.bytes += MAX(change, 0);
	change_bytes(population, batch->time, change);
	change_unfocused(population, size_of(population, cohort), (double)size - (double)before);
	change_gauges(cohort->site, batch->owner, change);
	tell(population, cohort,
	     (struct fate){.outcome = FATE_RESIZED,
	                   .members = cohort_members_among(cohort, id, id + 1),
	                   .size = size,
	                   .time = batch->time,
	                   .bytes = change});
}

/* Finishes the latest collection's figures. `next` is null if no collection follows. */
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

/*
 * Other threads resume as soon as marking ends, so their births may precede the collection's record
 * in the trace. Those objects have not survived that collection.
 */
static void exempt_the_newest(struct population *population, uint64_t time)
{
	for (size_t i = population->cohorts.count; i-- > 0;) {
		struct cohort *cohort = cohorts_at(&population->cohorts, i);
		if (cohort->first_id < population->first_new_id)
			break;
		struct batch *batch = cohorts_batch(&population->cohorts, cohort);
		if (batch->time > time)
			batch->collections = population->collections + 1;
	}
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
	collection.unfocused_live_bytes = population->unfocused_bytes;
	collection.allocated = population->process->trend.allocated;
	collection.work = population->process->trend.work;
	collection.next_id = population->cohorts.next_id;
	if (last && !last->is_partial)
		population->last_proof = last->start;
	if (!collection.census)
		population_paused(population, collection.time, collection.pause);
	if (counts_as_survived(&collection)) {
		exempt_the_newest(population, collection.time);
		population->collections++;
	}
	population->first_new_id = population->cohorts.next_id;
	g_array_append_val(population->process->collections, collection);
}

static void free_all(struct population *population, uint64_t time)
{
	const struct end end = {true, time, time, population->collections};
	for (size_t i = 0; i < population->cohorts.count; i++) {
		struct cohort *cohort = cohorts_at(&population->cohorts, i);
		change_bytes(population, time,
		             -book_end(population, cohort, cohort->present, &end).bytes);
	}
}

static void book_alive(struct population *population, struct cohort *cohort, uint64_t now)
{
	const struct batch *batch = batch_of(population, cohort);
	struct share share = take(population, cohort, cohort->present, FATE_ALIVE, now);
	struct tally *tallies[] = {&site_figures(cohort->site)->tally, &batch->owner->tally};
	for (size_t i = 0; i < G_N_ELEMENTS(tallies); i++) {
		tallies[i]->alive += share.count;
		tallies[i]->alive_bytes += share.bytes;
	}
	if (share.count <= 0)
		return;
	const unsigned survived = survival_bucket(population->collections - batch->collections);
	count_lifetime(cohort->site, batch->owner, LIFETIME_SLOT(age, age_bucket(batch, now)),
	               share.count);
	count_lifetime(cohort->site, batch->owner, LIFETIME_SLOT(alive_survived, survived),
	               share.count);
}

void population_close(struct population *population)
{
	const uint64_t now = population->process->last_time;
	if (population->process->ended && population->process->end_flags & WIRE_END_DISCARDED)
		free_all(population, now);
	if (population->process->ended) /* otherwise its last deaths may be missing */
		settle(population, NULL);
	for (size_t i = 0; i < population->cohorts.count; i++)
		book_alive(population, cohorts_at(&population->cohorts, i), now);
	peak_close(population->process);
	cohorts_empty(&population->cohorts);
	count_memory(population);
	change_bytes(population, now, -population->bytes);
}

struct cohorts *population_transfer(struct population *population, struct tape *tape)
{
	enum { NUMBERS = offsetof(struct population, counted_memory) };
	_Static_assert(NUMBERS == 4 * sizeof(void *) + sizeof(struct cohorts) &&
	                       sizeof *population == NUMBERS + 48,
	               "check how struct population is transferred");
	tape_bytes(tape, (char *)population + NUMBERS, sizeof *population - NUMBERS);
	return &population->cohorts;
}
