/*
 * Finds the words of a container's storage that the container does not use, but that are not zero.
 * libgc scans them all the same, so they keep the objects that were removed from the container.
 *
 * A snapshot's writer does not know the types of objects. So it offers each pointer that it finds,
 * and this code judges by the words around the pointer. The analysis believes the result only if
 * the storage has the type that such a container allocates.
 *
 * Nothing here allocates or takes a lock, so it may run while the world is stopped.
 */
#ifndef GCLIFE_SPARE_CAPACITY_H
#define GCLIFE_SPARE_CAPACITY_H

#include "format/heap_wire.h"
#include "target.h"

/* One word of an object or of a root, which points into an object. */
struct storage_pointer {
	const uintptr_t *words; /* of the object or the root */
	size_t count, index;
	size_t offset, size; /* of the pointer within its target, and of that target, in bytes */
	bool is_crystal;     /* the program is written in Crystal */
};

/* Receives a range of the storage's words. */
typedef void spare_taker(void *data, enum heap_container container, size_t first, size_t end);

enum { CRYSTAL_MOST_TYPES = 1 << 20, CRYSTAL_ARRAY_WORDS = 4, CRYSTAL_HASH_WORDS = 8 };

/* The first pointer of a C++ container is followed by another into the same storage. */
static inline bool spare_may_be_of_cxx(const struct storage_pointer *pointer)
{
	const uintptr_t *word = &pointer->words[pointer->index];
	return pointer->index + 2 < pointer->count && word[1] - word[0] <= pointer->size &&
	       !pointer->offset;
}

static inline bool spare_may_be_of_crystal(const struct storage_pointer *pointer)
{
	return (uint32_t)*pointer->words - 1 < CRYSTAL_MOST_TYPES &&
	       ((pointer->count == CRYSTAL_ARRAY_WORDS && pointer->index == 2) ||
	        (pointer->count == CRYSTAL_HASH_WORDS && pointer->index == 1));
}

/* This is the fast path: it rules out nearly every pointer. */
static inline bool spare_may_lie_behind(const struct storage_pointer *pointer)
{
	return pointer->is_crystal ? spare_may_be_of_crystal(pointer)
	                           : spare_may_be_of_cxx(pointer);
}

/* `storage` has all the words of the pointer's target, which must be an object that libgc scans.
 * spare_may_lie_behind() must be true of the pointer. */
void spare_find(const struct target *target, const struct storage_pointer *pointer,
                const uintptr_t *storage, spare_taker *take, void *data);

#endif
