#include "moments.h"

#include <math.h>

enum {
	MOST_MOMENTS = 96,
	/* Beyond MOST_BYTES of rows, as with very many stacks, only FEWEST_MOMENTS are kept. */
	FEWEST_MOMENTS = 32,
	MOST_BYTES = 8 << 20,
	/* A moment is due when the run has grown by one part in this many. */
	PARTS_OF_RUN = 128,
	/* A moment visits every group, so it waits for this many births for each, or for a second.
	 */
	BIRTHS_PER_GROUP = 8,
	SECOND = 1000 * 1000 * 1000,
};

static void clear_moment(void *moment)
{
	g_bytes_unref(((struct kept_moment *)moment)->rows);
}

static GArray *new_array(void)
{
	GArray *all = g_array_new(FALSE, FALSE, sizeof(struct kept_moment));
	g_array_set_clear_func(all, clear_moment);
	return all;
}

void moments_start(struct moments *moments)
{
	*moments = (struct moments){.all = new_array()};
}

void moments_clear(struct moments *moments)
{
	g_array_unref(moments->all);
}

static struct kept_moment *moment_at(const struct moments *moments, unsigned index)
{
	return &g_array_index(moments->all, struct kept_moment, index);
}

void moments_put_row(GByteArray *rows, const struct live_group *group)
{
	uint8_t row[3 * WIRE_VARINT_MAX], *end = wire_put(row, group->site);
	end = wire_put(end, (uint64_t)llround(group->live.objects));
	end = wire_put(end, (uint64_t)llround(MAX(group->live.bytes, 0)));
	g_byte_array_append(rows, row, (unsigned)(end - row));
}

static struct kept_moment latest_moment(const struct moments *moments,
                                        const struct live_counts *counts)
{
	g_autoptr(GByteArray) rows = g_byte_array_new();
	for (unsigned i = 0; i < counts->groups->len; i++) {
		const struct live_group *group =
		        &g_array_index(counts->groups, struct live_group, i);
		if (group->live.objects > 0)
			moments_put_row(rows, group);
	}
	struct kept_moment moment = {counts->settled, g_bytes_new(rows->data, rows->len)};
	moment.figures.most_bytes = moments->most_bytes;
	return moment;
}

/* Returns how far apart two moments are: the larger of their shares of the work and of the time. */
static double distance(const struct live_counts *counts, const struct summary_moment *from,
                       const struct summary_moment *to)
{
	const double work = (double)counts->settled.work,
	             time = (double)counts->settled.time - (double)counts->head.start_time;
	return MAX(((double)to->work - (double)from->work) / MAX(work, 1),
	           ((double)to->time - (double)from->time) / MAX(time, 1));
}

static bool is_due(const struct moments *moments, const struct live_counts *counts)
{
	if (!moments->all->len)
		return true;
	const struct summary_moment *last = &moment_at(moments, moments->all->len - 1)->figures,
	                            *now = &counts->settled;
	return distance(counts, last, now) * PARTS_OF_RUN >= 1 &&
	       (now->next_id - last->next_id >= (uint64_t)BIRTHS_PER_GROUP * counts->groups->len ||
	        now->time - last->time >= SECOND);
}

/* Drops the moment that leaves the smallest gap. The oldest gaps count a third of the newest. */
static void thin(struct moments *moments, const struct live_counts *counts)
{
	unsigned chosen = 1;
	double least = INFINITY;
	for (unsigned i = 1; i + 1 < moments->all->len; i++) {
		const double gap = distance(counts, &moment_at(moments, i - 1)->figures,
		                            &moment_at(moments, i + 1)->figures),
		             age = distance(counts, &moment_at(moments, i)->figures,
		                            &counts->settled),
		             cost = gap / (1 + 2 * age);
		chosen = cost < least ? i : chosen;
		least = MIN(least, cost);
	}
	struct kept_moment *dropped = moment_at(moments, chosen);
	dropped[1].figures.most_bytes =
	        MAX(dropped[1].figures.most_bytes, dropped->figures.most_bytes);
	moments->bytes -= g_bytes_get_size(dropped->rows);
	g_array_remove_index(moments->all, chosen);
}

static bool is_new(const struct moments *moments, const struct live_counts *counts)
{
	const unsigned count = moments->all->len;
	return counts->settled.number !=
	       (count ? moment_at(moments, count - 1)->figures.number : 0);
}

void moments_keep(struct moments *moments, const struct live_counts *counts)
{
	if (!is_new(moments, counts))
		return;
	const struct kept_moment moment = latest_moment(moments, counts);
	g_array_append_val(moments->all, moment);
	moments->bytes += g_bytes_get_size(moment.rows);
	moments->most_bytes = 0;
	while (moments->all->len > (moments->bytes > MOST_BYTES ? FEWEST_MOMENTS : MOST_MOMENTS))
		thin(moments, counts);
}

void moments_consider(struct moments *moments, const struct live_counts *counts)
{
	moments->most_bytes = MAX(moments->most_bytes, counts->settled.most_bytes);
	if (is_due(moments, counts))
		moments_keep(moments, counts);
}

GArray *moments_copy(const struct moments *moments, const struct live_counts *counts)
{
	GArray *copy = g_array_append_vals(new_array(), moments->all->data, moments->all->len);
	for (unsigned i = 0; i < copy->len; i++)
		g_bytes_ref(g_array_index(copy, struct kept_moment, i).rows);
	if (is_new(moments, counts)) {
		const struct kept_moment moment = latest_moment(moments, counts);
		g_array_append_val(copy, moment);
	}
	return copy;
}
