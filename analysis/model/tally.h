/* What became of a set of objects. Counts are whole numbers unless the trace was sampled. */
#ifndef GCLIFE_TALLY_H
#define GCLIFE_TALLY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Time buckets grow in steps of 1, 2, 5 from a millisecond, the precision of a packed birth. */
enum { TIME_BUCKETS = 28, TIME_BUCKETS_PER_DECADE = 3 };
/* The buckets for collections survived are 0, 1, 2-3, 4-7 and so on. */
enum { SURVIVAL_BUCKETS = 16 };

/* All members must be doubles, because a tally is also read as an array. */
struct tally {
	double born, died, freed, alive;
	double bytes, alive_bytes;
	double peak_bytes; /* live when their process had the most live bytes; see peak.h */
	/* The part of `born` and `bytes` that a snapshot found, and whose births were not recorded.
	 */
	double older, older_bytes;
	/* The objects that only a summary counts, so that their lifetimes and ages are unknown. */
	double untimed_gone, untimed_alive;
};

/* Histograms of how long objects lived. All members must be doubles here too. */
struct lifetimes {
	/* A death lies between the last collection that an object survived and the next. */
	double lived_at_least[TIME_BUCKETS], lived_at_most[TIME_BUCKETS];
	double survived[SURVIVAL_BUCKETS];
	/* The same for objects that were still alive when their process ended. */
	double age[TIME_BUCKETS], alive_survived[SURVIVAL_BUCKETS];
};

/* The index of a bucket when `struct lifetimes` is read as one array. */
#define LIFETIME_SLOT(member, bucket)                                                              \
	((unsigned)(offsetof(struct lifetimes, member) / sizeof(double)) + (bucket))

enum { FEW_SLOTS = 10 };

/*
 * A compact form of `struct lifetimes`. A trace may have a million stacks, most of which have a few
 * objects in a few buckets. With all bytes zero, it is empty.
 */
struct sparse_lifetimes {
	union {
		struct {
			uint16_t counts[FEW_SLOTS];
			uint8_t slots[FEW_SLOTS];
			uint8_t used;
			bool has_all; /* the counts did not fit, and `all` has replaced them */
		};
		struct lifetimes *all; /* it overlaps only `counts` */
	};
};

void sparse_lifetimes_count_few(struct sparse_lifetimes *lifetimes, unsigned slot, double count);

static inline void sparse_lifetimes_count(struct sparse_lifetimes *lifetimes, unsigned slot,
                                          double count)
{
	if (lifetimes->has_all)
		((double *)lifetimes->all)[slot] += count;
	else
		sparse_lifetimes_count_few(lifetimes, slot, count);
}

void sparse_lifetimes_clear(struct sparse_lifetimes *lifetimes);
void lifetimes_add(struct lifetimes *sum, const struct sparse_lifetimes *lifetimes);

void tally_add(struct tally *sum, const struct tally *tally);
/* Rounds estimates to whole numbers, keeping born = died + freed + alive. */
void tally_round(struct tally *tally);

unsigned time_bucket(uint64_t nanoseconds);
/* The least value in a bucket. The last one has no upper end. */
uint64_t time_bucket_start(unsigned bucket);
unsigned survival_bucket(uint64_t collections);
uint64_t survival_bucket_start(unsigned bucket);

/* The bucket that holds the median, or -1 if all are empty. */
int median_bucket(const double *buckets, unsigned count);

#endif
