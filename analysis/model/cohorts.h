/*
 * A compact set of the objects that are not yet gone, indexed by id. Objects with consecutive ids
 * and the same size, time, site and owner share one cohort.
 */
#ifndef GCLIFE_COHORTS_H
#define GCLIFE_COHORTS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct births;

enum { COHORT_SIZE = 64 };

/* What many cohorts in a row have in common. With stacks, most cohorts have a single object. */
struct batch {
	uint64_t time;
	struct owner *owner;  /* their thread's, or their tag's */
	uint32_t collections; /* how many there had been at their birth */
	uint32_t size_high;   /* the upper half of their size, which is nearly always 0 */
};

/* Up to 64 objects. In a set of members, bit n stands for the id first_id + n. */
struct cohort {
	uint64_t first_id;
	uint64_t present; /* those that are not gone */
	struct site *site;
	uint32_t size_low;
	uint32_t batch : 31;      /* an index in `batches` */
	uint32_t has_resized : 1; /* some member may be in `resized` */
};

struct cohorts {
	struct cohort *all; /* in the order of their ids */
	GArray *batches;
	size_t count, room, empty, cursor;
	uint64_t next_id;
	GHashTable *resized; /* the size, by id, of objects that changed it in place */
};

void cohorts_start(struct cohorts *cohorts);
/* Frees the storage. No cohort may have members left. */
void cohorts_empty(struct cohorts *cohorts);
void cohorts_clear(struct cohorts *cohorts);

/*
 * Returns false if the objects' ids are taken. Ids must rise, except that `may_be_late` allows a
 * single object out of order. This invalidates pointers to cohorts and batches.
 */
bool cohorts_add(struct cohorts *cohorts, const struct births *births, struct owner *owner,
                 uint32_t collections, bool may_be_late);
/* Returns the bytes that the members gained by resizing, and forgets their sizes. */
double cohorts_take_growth(struct cohorts *cohorts, const struct cohort *cohort, uint64_t members);
/* Returns the object's previous size. */
uint64_t cohorts_resize(struct cohorts *cohorts, struct cohort *cohort, uint64_t id, uint64_t size);
/* Sets `size` only if the object was resized. */
bool cohorts_was_resized(const struct cohorts *cohorts, uint64_t id, uint64_t *size);

/* Returns null for an object that is gone or was never born. Fastest with rising ids. */
struct cohort *cohorts_find(struct cohorts *cohorts, uint64_t id);
/*
 * Returns the first cohort that may have ids in [first, end), or null. cohorts_next_before()
 * returns the following ones.
 */
struct cohort *cohorts_first_among(struct cohorts *cohorts, uint64_t first, uint64_t end);

static inline struct cohort *cohorts_at(const struct cohorts *cohorts, size_t index)
{
	return &cohorts->all[index];
}

static inline struct batch *cohorts_batch(const struct cohorts *cohorts,
                                          const struct cohort *cohort)
{
	return &g_array_index(cohorts->batches, struct batch, cohort->batch);
}

/* Returns the size with which the members were born. */
static inline uint64_t cohorts_size(const struct cohorts *cohorts, const struct cohort *cohort)
{
	return (uint64_t)cohorts_batch(cohorts, cohort)->size_high << 32 | cohort->size_low;
}

static inline uint64_t cohorts_memory(const struct cohorts *cohorts)
{
	return cohorts->count * sizeof(struct cohort) +
	       cohorts->batches->len * sizeof(struct batch);
}

static inline struct cohort *cohorts_next_before(struct cohorts *cohorts, struct cohort *cohort,
                                                 uint64_t end)
{
	const size_t index = cohorts->cursor = (size_t)(cohort - cohorts_at(cohorts, 0));
	return index + 1 < cohorts->count && cohort[1].first_id < end ? cohort + 1 : NULL;
}

static inline void cohorts_remove(struct cohorts *cohorts, struct cohort *cohort, uint64_t members)
{
	cohort->present &= ~members;
	cohorts->empty += !cohort->present;
}

static inline uint64_t cohort_first_members(uint64_t count)
{
	return count >= COHORT_SIZE ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

/* Returns the present members whose ids are in [first, end). */
static inline uint64_t cohort_members_among(const struct cohort *cohort, uint64_t first,
                                            uint64_t end)
{
	uint64_t before = first > cohort->first_id ? first - cohort->first_id : 0;
	uint64_t within = end > cohort->first_id ? end - cohort->first_id : 0;
	return cohort->present & cohort_first_members(within) & ~cohort_first_members(before);
}

/* Most sets have one member, and processors without an instruction for counting bits are slow at
 * it. */
static inline unsigned cohort_count(uint64_t members)
{
	return members & (members - 1) ? (unsigned)__builtin_popcountll(members) : members != 0;
}

/* The lowest id among some members. */
static inline uint64_t cohort_first_of(const struct cohort *cohort, uint64_t members)
{
	return cohort->first_id + (uint64_t)__builtin_ctzll(members);
}

#endif
