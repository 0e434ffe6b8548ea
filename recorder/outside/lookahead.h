/*
 * A queue for a walk over the heap. In a large heap, following a pointer misses the cache for the
 * object, for its target's block and for what the walk keeps of that target, one after the other.
 * So objects wait here, and each of the three is fetched a few objects before it is needed.
 */
#ifndef GCLIFE_LOOKAHEAD_H
#define GCLIFE_LOOKAHEAD_H

#include "blocks.h"
#include "heap/large_array.h"

enum { LOOKAHEAD_STAGE = 16, LOOKAHEAD = 4 * LOOKAHEAD_STAGE, LOOKAHEAD_WORDS = 8 };

struct lookahead {
	const struct blocks *blocks;
	const uint64_t *set; /* the set of slots that the walk tests each target in */
	const void *by_slot; /* the walk's array with an element for each slot */
	size_t element_size;
	size_t first, end;
	struct place queue[LOOKAHEAD]; /* the walk may use each `offset` for itself */
};

/* The queue is not cleared, since a walk may begin once for every object. */
static inline void lookahead_begin(struct lookahead *ahead, const struct blocks *blocks,
                                   const uint64_t *set, const void *by_slot, size_t element_size)
{
	ahead->blocks = blocks;
	ahead->set = set;
	ahead->by_slot = by_slot;
	ahead->element_size = element_size;
	ahead->first = ahead->end = 0;
}

static inline size_t lookahead_length(const struct lookahead *ahead)
{
	return ahead->end - ahead->first;
}

/* The queue must be shorter than LOOKAHEAD. */
static ALWAYS_INLINE void lookahead_add(struct lookahead *ahead, struct place object)
{
	ahead->queue[ahead->end++ % LOOKAHEAD] = object;
	__builtin_prefetch(object.block);
}

static ALWAYS_INLINE void lookahead_fetch_object(struct place object)
{
	__builtin_prefetch(place_words(object));
	__builtin_prefetch((const char *)place_words(object) +
	                   MIN(object.block->size, LOOKAHEAD_WORDS * sizeof(uintptr_t)) - 1);
}

static ALWAYS_INLINE void lookahead_fetch_blocks(const struct blocks *blocks, struct place object)
{
	const uintptr_t *words = place_words(object);
	for (size_t i = 0; i < MIN(object.block->size / sizeof *words, LOOKAHEAD_WORDS); i++) {
		const struct block *block = blocks_at(blocks, words[i]);
		if (block) {
			__builtin_prefetch(block);
			__builtin_prefetch(&block->has_free);
		}
	}
}

static ALWAYS_INLINE void lookahead_fetch_slots(const struct lookahead *ahead, struct place object)
{
	const uintptr_t *words = place_words(object);
	struct place target;
	__builtin_prefetch((const char *)ahead->by_slot + place_slot(object) * ahead->element_size);
	for (size_t i = 0; i < MIN(object.block->size / sizeof *words, LOOKAHEAD_WORDS); i++)
		if (blocks_locate(ahead->blocks, words[i], &target)) {
			__builtin_prefetch(&ahead->set[place_slot(target) / 64]);
			__builtin_prefetch((const char *)ahead->by_slot +
			                           place_slot(target) * ahead->element_size,
			                   1);
		}
}

/* Removes the first object. A short queue, as along a list, leaves no time to fetch anything. */
static ALWAYS_INLINE struct place lookahead_take(struct lookahead *ahead)
{
	const size_t first = ahead->first++;
	if (lookahead_length(ahead) > 3 * LOOKAHEAD_STAGE) {
		lookahead_fetch_object(ahead->queue[(first + 3 * LOOKAHEAD_STAGE) % LOOKAHEAD]);
		lookahead_fetch_blocks(ahead->blocks,
		                       ahead->queue[(first + 2 * LOOKAHEAD_STAGE) % LOOKAHEAD]);
		lookahead_fetch_slots(ahead, ahead->queue[(first + LOOKAHEAD_STAGE) % LOOKAHEAD]);
	}
	return ahead->queue[first % LOOKAHEAD];
}

#endif
