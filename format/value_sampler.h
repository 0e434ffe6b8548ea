/*
 * Chooses the objects whose contents a snapshot carries with --values, and encodes them as records
 * of HEAP_VALUES.
 *
 * The reader wants a few examples on each path, but only the reader knows types and paths. So the
 * sampler chooses in three ways that need neither:
 *
 * - It takes objects evenly from the whole heap, which serves every path with many objects.
 * - It takes some objects of each size, which serves large objects and rare types.
 * - It walks from the roots, and takes a few objects through each word of each size of object. That
 *   serves the small paths near a variable.
 *
 * An object brings along some of what it points to, such as its strings. The total is bounded.
 *
 * The runtime and the reader from outside both use this file. It makes no system call, and has no
 * memory but the structure that its host provides.
 */
#ifndef GCLIFE_VALUE_SAMPLER_H
#define GCLIFE_VALUE_SAMPLER_H

#include "heap_wire.h"

enum {
	VALUE_RECORD_MAX = HEAP_VALUE_BYTES + 4 * WIRE_VARINT_MAX,
	VALUE_MOST_OBJECTS = 1 << 16,
	VALUE_SIZE_CLASSES = 2 * (128 + 64),
};

/* A live object, as the program sees it: without any header that libgc has put before it. */
struct sampled_object {
	uintptr_t address;
	size_t size;
	uint32_t node;
	bool may_have_pointers;
};

/* The host puts this at the start of a structure of its own, if its functions need more. */
struct value_source {
	uint32_t nodes;
	/* Returns true, and describes the object, if the address lies within a live one. */
	bool (*find)(const struct value_source *source, uintptr_t address,
	             struct sampled_object *object);
	/* Copies bytes from an address that may be wrong. Returns false if they are unreadable. */
	bool (*read)(const struct value_source *source, uintptr_t address, void *into, size_t size);
	/* Adds a record of at most VALUE_RECORD_MAX bytes to the snapshot. */
	void (*put)(const struct value_source *source, const uint8_t *record, size_t length);
};

/* It takes megabytes. The host zeroes it and sets `source`; the rest is private. */
struct value_sampler {
	const struct value_source *source;
	size_t bytes, taken, queued;
	uint32_t offered[VALUE_SIZE_CLASSES];
	struct root_run {
		uintptr_t last;
		uint32_t count;
	} runs[VALUE_SIZE_CLASSES];
	uintptr_t addresses[2 * VALUE_MOST_OBJECTS]; /* a hash set of what has been considered */
	uint8_t routes[1 << 20];                   /* how often the walk took each route, by hash */
	uint8_t is_queued[2 * VALUE_MOST_OBJECTS]; /* for each place in `addresses` */
	struct walked_object {
		uintptr_t address;
		uint32_t root;
	} queue[VALUE_MOST_OBJECTS];
};

/* Call this for each live object. */
void value_sampler_offer(struct value_sampler *sampler, const struct sampled_object *object);
/*
 * Call this for each word of the roots, in rising order within a range. `place` is the word's
 * address. It is 0 for a register, and for an object that is an interpreter's variable.
 */
void value_sampler_add_root(struct value_sampler *sampler, uintptr_t place, uintptr_t word);
/* Call this last. It walks from the roots. */
void value_sampler_finish(struct value_sampler *sampler);

#endif
