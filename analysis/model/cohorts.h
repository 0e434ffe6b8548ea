/* The objects that are not gone, by id, in groups that were born alike. It keeps no tallies. */
#ifndef GCLIFE_COHORTS_H
#define GCLIFE_COHORTS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { COHORT_SIZE = 64 };

/* Up to 64 objects with consecutive ids. A set of its members is a bit for each. */
struct cohort {
	uint64_t first_id;
	uint64_t present; /* those that are not gone */
	uint64_t size, time;
	struct site *site;
	struct owner *owner;  /* their thread's, or their tag's */
	uint32_t collections; /* before their birth */
};

struct cohorts {
	GArray *all; /* in the order of their ids */
	size_t empty, cursor;
	uint64_t next_id;
	GHashTable *resized; /* the size, by id, of objects that changed it in place */
	bool has_resized;    /* whether that has any */
};

void cohorts_start(struct cohorts *cohorts);
/* Gives back the memory of cohorts that all have no members left. */
void cohorts_empty(struct cohorts *cohorts);
void cohorts_clear(struct cohorts *cohorts);

/*
 * Adds so many objects like those of `first`, from its id on; false if their ids are taken. Ids
 * rise, except that a single one may be late where `may_be_late`. Cohorts move when this is called.
 */
bool cohorts_add(struct cohorts *cohorts, const struct cohort *first, uint64_t count,
                 bool may_be_late);
/* Of members that go: how many bytes they have gained since their birth. */
double cohorts_take_growth(struct cohorts *cohorts, const struct cohort *cohort, uint64_t members);
/* Gives the size before. */
uint64_t cohorts_resize(struct cohorts *cohorts, const struct cohort *cohort, uint64_t id,
                        uint64_t size);
/* If so, sets the size. */
bool cohorts_was_resized(const struct cohorts *cohorts, uint64_t id, uint64_t *size);

/* Null for an object that is gone, or was never born. Quickest by rising id. */
struct cohort *cohorts_find(struct cohorts *cohorts, uint64_t id);
/* The first that may have ids from `first` up to `end`, or null. cohorts_next_before() goes on. */
struct cohort *cohorts_first_among(struct cohorts *cohorts, uint64_t first, uint64_t end);

static inline struct cohort *cohorts_at(const struct cohorts *cohorts, size_t index)
{
	return &g_array_index(cohorts->all, struct cohort, index);
}

static inline struct cohort *cohorts_next_before(struct cohorts *cohorts, struct cohort *cohort,
                                                 uint64_t end)
{
	const size_t index = cohorts->cursor = (size_t)(cohort - cohorts_at(cohorts, 0));
	return index + 1 < cohorts->all->len && cohort[1].first_id < end ? cohort + 1 : NULL;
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

/* The present ones with ids from `first` up to, but not at, `end`. */
static inline uint64_t cohort_members_among(const struct cohort *cohort, uint64_t first,
                                            uint64_t end)
{
	uint64_t before = first > cohort->first_id ? first - cohort->first_id : 0;
	uint64_t within = end > cohort->first_id ? end - cohort->first_id : 0;
	return cohort->present & cohort_first_members(within) & ~cohort_first_members(before);
}

/* The lowest id among some members. */
static inline uint64_t cohort_first_of(const struct cohort *cohort, uint64_t members)
{
	return cohort->first_id + (uint64_t)__builtin_ctzll(members);
}

#endif
