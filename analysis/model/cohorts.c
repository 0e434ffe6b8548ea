#include "cohorts.h"

#include "population.h"

enum { FEW_EMPTY = 1024, MOST_OVERTAKEN = 1 << 16 };

void cohorts_start(struct cohorts *cohorts)
{
	*cohorts = (struct cohorts){.batches = g_array_new(FALSE, FALSE, sizeof(struct batch)),
	                            .resized = g_hash_table_new(NULL, NULL)};
}

void cohorts_empty(struct cohorts *cohorts)
{
	g_clear_pointer(&cohorts->all, g_free);
	g_free(g_array_steal(cohorts->batches, NULL));
	cohorts->count = cohorts->room = cohorts->empty = 0;
}

void cohorts_clear(struct cohorts *cohorts)
{
	g_free(cohorts->all);
	g_array_unref(cohorts->batches);
	g_hash_table_unref(cohorts->resized);
}

/*
 * Finds the last cohort that starts at or before the id, or else the first cohort. The search
 * starts at the cursor, because the answer is usually near it.
 */
static size_t seek(struct cohorts *cohorts, uint64_t id)
{
	size_t count = cohorts->count, low = cohorts->cursor, step = 1;
	if (low >= count || cohorts_at(cohorts, low)->first_id > id)
		low = 0;
	for (; low + step < count && cohorts_at(cohorts, low + step)->first_id <= id; step *= 2)
		low += step;
	while (step /= 2)
		if (low + step < count && cohorts_at(cohorts, low + step)->first_id <= id)
			low += step;
	return cohorts->cursor = low;
}

struct cohort *cohorts_first_among(struct cohorts *cohorts, uint64_t first, uint64_t end)
{
	struct cohort *cohort = cohorts->count ? cohorts_at(cohorts, seek(cohorts, first)) : NULL;
	return cohort && cohort->first_id < end ? cohort : NULL;
}

struct cohort *cohorts_find(struct cohorts *cohorts, uint64_t id)
{
	struct cohort *cohort = cohorts_first_among(cohorts, id, id + 1);
	return cohort && cohort_members_among(cohort, id, id + 1) ? cohort : NULL;
}

static void drop_empty(struct cohorts *cohorts)
{
	GArray *batches = g_array_new(FALSE, FALSE, sizeof(struct batch));
	const struct batch *last = NULL;
	size_t kept = 0;
	for (size_t i = 0; i < cohorts->count; i++) {
		struct cohort cohort = *cohorts_at(cohorts, i);
		if (!cohort.present)
			continue;
		if (cohorts_batch(cohorts, &cohort) != last)
			g_array_append_vals(batches, last = cohorts_batch(cohorts, &cohort), 1);
		cohort.batch = (batches->len - 1) & INT32_MAX;
		*cohorts_at(cohorts, kept++) = cohort;
	}
	g_array_unref(cohorts->batches);
	cohorts->batches = batches;
	cohorts->count = kept;
	cohorts->empty = cohorts->cursor = 0;
}

/*
 * Ids can arrive out of order: the babeltrace2 plugin sorts plain events by time, which interleaves
 * the threads' logs.
 */
static bool find_late_place(struct cohorts *cohorts, uint64_t id, size_t *place)
{
	if (!cohorts->count)
		return false;
	const struct cohort *near = cohorts_at(cohorts, *place = seek(cohorts, id));
	*place += near->first_id <= id;
	return near->first_id != id && !cohort_members_among(near, id, id + 1) &&
	       cohorts->count - *place <= MOST_OVERTAKEN;
}

static uint32_t batch_for(struct cohorts *cohorts, const struct births *births, struct owner *owner,
                          uint32_t collections)
{
	const uint32_t size_high = (uint32_t)(births->size >> 32);
	GArray *all = cohorts->batches;
	const struct batch *last =
	        all->len ? &g_array_index(all, struct batch, all->len - 1) : NULL;
	if (!last || last->time != births->time || last->owner != owner ||
	    last->collections != collections || last->size_high != size_high)
		g_array_append_vals(
		        all, &(struct batch){births->time, owner, collections, size_high}, 1);
	return all->len - 1;
}

static struct cohort *make_room_at(struct cohorts *cohorts, size_t place)
{
	if (cohorts->count == cohorts->room)
		cohorts->all =
		        g_renew(struct cohort, cohorts->all, cohorts->room = 2 * cohorts->room + 1);
	if (place < cohorts->count)
		memmove(cohorts->all + place + 1, cohorts->all + place,
		        (cohorts->count - place) * sizeof *cohorts->all);
	cohorts->count++;
	return &cohorts->all[place];
}

bool cohorts_add(struct cohorts *cohorts, const struct births *births, struct owner *owner,
                 uint32_t collections, bool may_be_late)
{
	if (cohorts->empty > FEW_EMPTY && cohorts->empty > cohorts->count / 4)
		drop_empty(cohorts);
	const uint64_t id = births->first_id, count = births->count;
	size_t place = cohorts->count;
	if (id + count < count ||
	    (id < cohorts->next_id &&
	     !(may_be_late && count <= 1 && find_late_place(cohorts, id, &place))))
		return false;
	for (uint64_t done = 0; done < count; done += COHORT_SIZE) {
		const uint32_t batch = batch_for(cohorts, births, owner, collections);
		struct cohort *cohort = make_room_at(cohorts, place++);
		cohort->first_id = id + done;
		cohort->present = cohort_first_members(count - done);
		cohort->site = births->site;
		cohort->size_low = (uint32_t)births->size;
		cohort->batch = batch & INT32_MAX;
		cohort->has_resized = false;
	}
	cohorts->next_id = MAX(cohorts->next_id, id + count);
	return true;
}

static uint64_t take_size(struct cohorts *cohorts, const struct cohort *cohort, uint64_t id)
{
	void *size;
	if (!g_hash_table_steal_extended(cohorts->resized, GSIZE_TO_POINTER(id), NULL, &size))
		return cohorts_size(cohorts, cohort);
	return GPOINTER_TO_SIZE(size);
}

double cohorts_take_growth(struct cohorts *cohorts, const struct cohort *cohort, uint64_t members)
{
	double bytes = 0;
	for (uint64_t rest = members; rest; rest &= rest - 1)
		bytes += (double)take_size(cohorts, cohort, cohort_first_of(cohort, rest)) -
		         (double)cohorts_size(cohorts, cohort);
	return bytes;
}

uint64_t cohorts_resize(struct cohorts *cohorts, struct cohort *cohort, uint64_t id, uint64_t size)
{
	const uint64_t before = take_size(cohorts, cohort, id);
	g_hash_table_insert(cohorts->resized, GSIZE_TO_POINTER(id), GSIZE_TO_POINTER(size));
	cohort->has_resized = true;
	return before;
}

bool cohorts_was_resized(const struct cohorts *cohorts, uint64_t id, uint64_t *size)
{
	void *value;
	if (!g_hash_table_lookup_extended(cohorts->resized, GSIZE_TO_POINTER(id), NULL, &value))
		return false;
	*size = GPOINTER_TO_SIZE(value);
	return true;
}
