#include "tally.h"

#include <glib.h>
#include <math.h>

static void add_all(double *sum, const double *values, unsigned count)
{
	for (unsigned i = 0; i < count; i++)
		sum[i] += values[i];
}

void tally_add(struct tally *sum, const struct tally *tally)
{
	add_all((double *)sum, (const double *)tally, sizeof *sum / sizeof(double));
}

void sparse_lifetimes_count_few(struct sparse_lifetimes *lifetimes, unsigned slot, double count)
{
	unsigned i = 0;
	while (i < lifetimes->used && lifetimes->slots[i] != slot)
		i++;
	if (i < FEW_SLOTS && count >= 0 && count <= UINT16_MAX - lifetimes->counts[i] &&
	    count - (uint16_t)count <= 0) {
		lifetimes->used = (uint8_t)MAX(lifetimes->used, i + 1);
		lifetimes->slots[i] = (uint8_t)slot;
		lifetimes->counts[i] += (uint16_t)count;
		return;
	}
	struct lifetimes *all = g_new0(struct lifetimes, 1);
	lifetimes_add(all, lifetimes);
	((double *)all)[slot] += count;
	lifetimes->all = all;
	lifetimes->has_all = true;
}

void sparse_lifetimes_clear(struct sparse_lifetimes *lifetimes)
{
	if (lifetimes->has_all)
		g_free(lifetimes->all);
	memset(lifetimes, 0, sizeof *lifetimes);
}

void lifetimes_add(struct lifetimes *sum, const struct sparse_lifetimes *lifetimes)
{
	if (lifetimes->has_all)
		add_all((double *)sum, (const double *)lifetimes->all,
		        sizeof *sum / sizeof(double));
	else
		for (unsigned i = 0; i < lifetimes->used; i++)
			((double *)sum)[lifetimes->slots[i]] += lifetimes->counts[i];
}

void tally_round(struct tally *tally)
{
	for (double *value = (double *)tally; value < (double *)(tally + 1); value++)
		*value = round(*value);
	tally->born = tally->died + tally->freed + tally->alive;
}

#define DECADE(first) (first), 2 * (first), 5 * (first)
#define MS UINT64_C(1000000)

static const uint64_t time_starts[TIME_BUCKETS] = {
        0,
        DECADE(MS),
        DECADE(10 * MS),
        DECADE(100 * MS),
        DECADE(1000 * MS),
        DECADE(10000 * MS),
        DECADE(100000 * MS),
        DECADE(1000000 * MS),
        DECADE(10000000 * MS),
        DECADE(100000000 * MS),
};

uint64_t time_bucket_start(unsigned bucket)
{
	return time_starts[bucket];
}

unsigned time_bucket(uint64_t nanoseconds)
{
	unsigned bucket = 0;
	while (bucket + 1 < TIME_BUCKETS && nanoseconds >= time_starts[bucket + 1])
		bucket++;
	return bucket;
}

unsigned survival_bucket(uint64_t collections)
{
	return collections ? MIN(g_bit_storage(collections), SURVIVAL_BUCKETS - 1) : 0;
}

uint64_t survival_bucket_start(unsigned bucket)
{
	return bucket ? UINT64_C(1) << (bucket - 1) : 0;
}

int median_bucket(const double *buckets, unsigned count)
{
	double total = 0, below = 0;
	for (unsigned i = 0; i < count; i++)
		total += buckets[i];
	for (unsigned i = 0; i < count && total > 0; i++)
		if ((below += buckets[i]) >= total / 2)
			return (int)i;
	return -1;
}
