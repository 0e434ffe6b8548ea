/* What became of a set of objects. Counts are whole numbers unless the trace was sampled. */
#ifndef GCLIFE_TALLY_H
#define GCLIFE_TALLY_H

#include <stddef.h>
#include <stdint.h>

/* Times go in steps of 1, 2, 5 from a millisecond, which is the precision of a packed birth. */
enum { TIME_BUCKETS = 28, TIME_BUCKETS_PER_DECADE = 3 };
/* Collections go 0, 1, 2-3, 4-7 and so on. */
enum { SURVIVAL_BUCKETS = 16 };

/* Only doubles, so that a tally can be walked as an array. */
struct tally {
	double born, died, freed, alive;
	double bytes, alive_bytes;
};

/* How long they lived. It too has only doubles. */
struct lifetimes {
	/* A death lies between the last collection that an object survived and the next. */
	double lived_at_least[TIME_BUCKETS], lived_at_most[TIME_BUCKETS];
	double survived[SURVIVAL_BUCKETS];
	/* The same of those still alive, up to the end of their process. */
	double age[TIME_BUCKETS], alive_survived[SURVIVAL_BUCKETS];
};

/* Where a bucket is, when lifetimes are seen as one array. */
#define LIFETIME_SLOT(member, bucket)                                                              \
	((unsigned)(offsetof(struct lifetimes, member) / sizeof(double)) + (bucket))

enum { FEW_SLOTS = 6 };

/* Lifetimes that take little room while few buckets are in use, as with most of 100,000 stacks. */
struct sparse_lifetimes {
	struct lifetimes *all; /* for those that did not fit */
	uint8_t used, slots[FEW_SLOTS];
	double counts[FEW_SLOTS];
};

void sparse_lifetimes_count(struct sparse_lifetimes *lifetimes, unsigned slot, double count);
void sparse_lifetimes_clear(struct sparse_lifetimes *lifetimes);
void lifetimes_add(struct lifetimes *sum, const struct sparse_lifetimes *lifetimes);

void tally_add(struct tally *sum, const struct tally *tally);
/* Makes estimates whole, keeping born = died + freed + alive. */
void tally_round(struct tally *tally);

unsigned time_bucket(uint64_t nanoseconds);
/* The least value in a bucket. The last one has no upper end. */
uint64_t time_bucket_start(unsigned bucket);
unsigned survival_bucket(uint64_t collections);
uint64_t survival_bucket_start(unsigned bucket);

/* The bucket that holds the median, or -1 if all are empty. */
int median_bucket(const double *buckets, unsigned count);

#endif
