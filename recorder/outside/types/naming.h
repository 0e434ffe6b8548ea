/* The state that the steps of types_find() share. Each step names only objects that have no type.
 */
#ifndef GCLIFE_OUTSIDE_NAMING_H
#define GCLIFE_OUTSIDE_NAMING_H

#include "heap/sources.h"
#include "types.h"

/* The index of no type. */
enum { UNNAMED };

struct naming {
	const struct typing_input *input;
	const struct heap *heap;
	struct sources *sources;
	struct typing typing;
	uint32_t *types;     /* the same as `typing.of_slot` */
	uint64_t *explained; /* the set of slots that need a type */
	GHashTable *indexes; /* of the types, by size and name */
};

struct naming naming_begin(const struct typing_input *input);
struct typing naming_end(struct naming *naming);
/* Returns the index of a type, which it adds if that is new. `size` is as in struct found_type. */
uint32_t naming_type(struct naming *naming, const char *name, uint64_t size);

/* Runs a statement for each object that has no type yet, as the struct place `place`. */
#define FOR_EACH_UNNAMED(place, naming)                                                            \
	FOR_EACH_SLOT (place, (naming)->heap, (naming)->explained)                                 \
		if (!(naming)->types[place_slot(place)])

/*
 * Whether libgc may have chosen a slot for a request. When it cannot refill a thread's free list,
 * it passes the rounded size to an allocator that adds a byte again, which takes one more granule.
 */
static inline bool slot_fits(size_t slot, uint64_t request)
{
	return request <= slot && slot <= layout_largest_slot(request + 1 + GRANULE);
}

/* libgc clears scanned memory, so a word after the end of an object shows that the object is
 * larger. */
static inline bool is_zero_after(const uintptr_t *words, size_t slot, uint64_t size)
{
	uintptr_t any = 0;
	for (size_t i = (size + sizeof any - 1) / sizeof any; i < slot / sizeof any; i++)
		any |= words[i];
	return !any;
}

#endif
