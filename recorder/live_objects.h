/*
 * The objects of one process that are born and not gone, as one word for each id. The word is never
 * 0, and its meaning is the caller's.
 *
 * Most objects die young. So the newest ids have a plain array, and the few that outlive their
 * neighbours move to a sorted one. An object takes 8 bytes in the first array and 16 in the second.
 */
#ifndef GCLIFE_LIVE_OBJECTS_H
#define GCLIFE_LIVE_OBJECTS_H

#include <stddef.h>
#include <stdint.h>

struct object_words {
	uint64_t *words; /* 0 for an object that is gone */
	size_t count, capacity, gone;
};

/* With all fields zero, it holds no object. */
struct live_objects {
	struct object_words young, old;
	uint64_t first_young_id;
	uint64_t *old_ids;
};

void live_objects_clear(struct live_objects *objects);

static inline uint64_t live_objects_next_id(const struct live_objects *objects)
{
	return objects->first_young_id + objects->young.count;
}

/*
 * Returns the words of `count` new objects, for the caller to fill in before its next call.
 * `first_id` must not be below live_objects_next_id().
 */
uint64_t *live_objects_add(struct live_objects *objects, uint64_t first_id, size_t count);
/* Returns null if the object is gone or was never born. */
uint64_t *live_objects_find(const struct live_objects *objects, uint64_t id);

/* Receives a run of `count` objects that had the same word. */
typedef void live_objects_taker(void *data, uint64_t word, uint64_t count);

/* Removes those objects among the ids that are present. */
void live_objects_remove(struct live_objects *objects, uint64_t first_id, uint64_t count,
                         live_objects_taker *take, void *data);
/* Gives back the room of the objects that are gone, if they are the majority. */
void live_objects_tidy(struct live_objects *objects);

#endif
