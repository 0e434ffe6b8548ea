#include "cohorts.h"

enum { FEW_EMPTY = 1024, MOST_OVERTAKEN = 1 << 16 };

void cohorts_start(struct cohorts *cohorts)
{
	*cohorts = (struct cohorts){.all = g_array_new(FALSE, FALSE, sizeof(struct cohort)),
	                            .resized = g_hash_table_new(NULL, NULL)};
}

void cohorts_empty(struct cohorts *cohorts)
{
	g_free(g_array_steal(cohorts->all, NULL));
	cohorts->empty = 0;
}

void cohorts_clear(struct cohorts *cohorts)
{
	g_array_unref(cohorts->all);
	g_hash_table_unref(cohorts->resized);
}

/*
 * Finds the last cohort that starts at or before the id, or else the first cohort. The search
 * starts at the cursor, because the answer is usually near it.
 */
static size_t seek(struct cohorts *cohorts, uint64_t id)
{
	size_t count = cohorts->all->len, low = cohorts->cursor, step = 1;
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
	struct cohort *cohort =
	        cohorts->all->len ? cohorts_at(cohorts, seek(cohorts, first)) : NULL;
	return cohort && cohort->first_id < end ? cohort : NULL;
}

struct cohort *cohorts_find(struct cohorts *cohorts, uint64_t id)
{
	struct cohort *cohort = cohorts_first_among(cohorts, id, id + 1);
	return cohort && cohort_members_among(cohort, id, id + 1) ? cohort : NULL;
}

static void drop_empty(struct cohorts *cohorts)
{
	unsigned kept = 0;
	for (size_t i = 0; i < cohorts->all->len; i++)
		if (cohorts_at(cohorts, i)->present)
			*cohorts_at(cohorts, kept++) = *cohorts_at(cohorts, i);
	g_array_set_size(cohorts->all, kept);
	cohorts->empty = cohorts->cursor = 0;
}

/*
 * Ids can arrive out of order: the babeltrace2 plugin sorts plain events by time, which interleaves
 * the threads' logs.
 */
static bool find_late_place(struct cohorts *cohorts, uint64_t id, size_t *place)
{
	if (!cohorts->all->len)
		return false;
	const struct cohort *near = cohorts_at(cohorts, *place = seek(cohorts, id));
	*place += near->first_id <= id;
	return near->first_id != id && !cohort_members_among(near, id, id + 1) &&
	       cohorts->all->len - *place <= MOST_OVERTAKEN;
}

bool cohorts_add(struct cohorts *cohorts, const struct cohort *first, uint64_t count,
                 bool may_be_late)
{
	if (cohorts->empty > FEW_EMPTY && cohorts->empty > cohorts->all->len / 2)
		drop_empty(cohorts);
	const uint64_t id = first->first_id;
	size_t place = cohorts->all->len;
	if (id + count < count ||
	    (id < cohorts->next_id &&
	     !(may_be_late && count <= 1 && find_late_place(cohorts, id, &place))))
		return false;
	struct cohort cohort = *first;
	for (uint64_t done = 0; done < count; done += COHORT_SIZE) {
		cohort.first_id = id + done;
		cohort.present = cohort_first_members(count - done);
		if (place++ == cohorts->all->len)
			g_array_append_val(cohorts->all, cohort);
		else
			g_array_insert_val(cohorts->all, (unsigned)place - 1, cohort);
	}
	cohorts->next_id = MAX(cohorts->next_id, id + count);
	return true;
}

static uint64_t take_size(struct cohorts *cohorts, const struct cohort *cohort, uint64_t id)
{
	void *size;
	if (!g_hash_table_steal_extended(cohorts->resized, GSIZE_TO_POINTER(id), NULL, &size))
		return cohort->size;
	cohorts->has_resized = g_hash_table_size(cohorts->resized);
	return GPOINTER_TO_SIZE(size);
}

double cohorts_take_growth(struct cohorts *cohorts, const struct cohort *cohort, uint64_t members)
{
	double bytes = 0;
	for (uint64_t rest = members; rest && cohorts->has_resized; rest &= rest - 1)
		bytes += (double)take_size(cohorts, cohort, cohort_first_of(cohort, rest)) -
		         (double)cohort->size;
	return bytes;
}

uint64_t cohorts_resize(struct cohorts *cohorts, const struct cohort *cohort, uint64_t id,
                        uint64_t size)
{
	const uint64_t before = take_size(cohorts, cohort, id);
	g_hash_table_insert(cohorts->resized, GSIZE_TO_POINTER(id), GSIZE_TO_POINTER(size));
	cohorts->has_resized = true;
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
