/* What libgc knows about an object: its kind, its mark descriptor and its debug header. */
#ifndef GCLIFE_OBJECT_LAYOUT_H
#define GCLIFE_OBJECT_LAYOUT_H

#include "target.h"

/* The kinds that libgc defines itself. A program may add more. */
enum { KIND_ATOMIC, KIND_NORMAL, KIND_UNCOLLECTABLE, KIND_ATOMIC_UNCOLLECTABLE };

/* A descriptor says which words of an object are pointers. Its low bits are one of these tags. */
enum { DESCRIPTOR_LENGTH, DESCRIPTOR_BITMAP, DESCRIPTOR_PROCEDURE, DESCRIPTOR_PER_OBJECT };
enum { DESCRIPTOR_TAG_BITS = 2, DESCRIPTOR_TAGS = 3, DESCRIPTOR_INDIRECT_BIAS = 16 };

/*
 * Returns the largest slot that libgc may choose for a request, which must include any byte that
 * libgc adds. Beyond the sizes that have a class for each granule, a request may share the class of
 * one that is a third larger, and a class grows until it fills its block. GC_realloc rounds a large
 * object up to whole blocks.
 */
static inline size_t layout_largest_slot(size_t request)
{
	enum { UNIT = 16, LARGEST_EXACT = 384, BLOCK = 4096 };
	if (request <= LARGEST_EXACT)
		return (request + UNIT - 1) / UNIT * UNIT;
	if (request > BLOCK / 2)
		return (request + BLOCK - 1) / BLOCK * BLOCK;
	const size_t widened = request + request / 3 + 2 * (size_t)UNIT;
	return widened > BLOCK / 2 ? BLOCK / 2 : BLOCK / (BLOCK / widened);
}

/*
 * libgc may add one byte to a request. It may do so even if the program has turned interior
 * pointers off, since its table of sizes can be older than that setting.
 */
static inline bool layout_slot_fits(size_t slot, size_t request)
{
	return request <= slot && slot <= layout_largest_slot(request + 1);
}

/* The words of an object that libgc follows. */
struct scanned {
	size_t words;
	uintptr_t bitmap;  /* from the highest bit down; 0 if libgc follows all of those words */
	bool is_uncertain; /* a mark procedure decides, so libgc may follow only some of them */
};

/*
 * Reads a per-object descriptor. A positive offset leads to a word of the object. A negative one
 * leads to a word of the type to which the object's first word points. See libgc's gc_mark.h.
 */
static inline uintptr_t layout_own_descriptor(const struct target *target, uintptr_t object,
                                              uintptr_t descriptor)
{
	const uintptr_t offset = descriptor - DESCRIPTOR_PER_OBJECT;
	if ((intptr_t)descriptor >= 0)
		return target_valid_word(target, object + offset);
	const uintptr_t type = target_valid_word(target, object);
	return type ? target_valid_word(target, type - offset - DESCRIPTOR_INDIRECT_BIAS) : 0;
}

/* `descriptor` is that of the object's block. This function reads only valid addresses. */
static inline struct scanned layout_scanned(const struct target *target, uintptr_t object,
                                            size_t size, uintptr_t descriptor)
{
	if ((descriptor & DESCRIPTOR_TAGS) == DESCRIPTOR_PER_OBJECT)
		descriptor = layout_own_descriptor(target, object, descriptor);
	const uintptr_t tag = descriptor & DESCRIPTOR_TAGS;
	return (struct scanned){(tag || descriptor > size ? size : descriptor) / sizeof object,
	                        tag == DESCRIPTOR_BITMAP ? descriptor : 0,
	                        tag == DESCRIPTOR_PROCEDURE};
}

static inline bool layout_is_scanned(struct scanned scanned, size_t word)
{
	enum { BITS = sizeof scanned.bitmap * 8 };
	return !scanned.bitmap ||
	       (word < BITS - DESCRIPTOR_TAG_BITS && scanned.bitmap >> (BITS - 1 - word) & 1);
}

/*
 * Whether one of libgc's debug allocators made the object at `address`, whose contents are `words`.
 * Their header ends in a constant that is combined with the address of the object's body.
 */
static inline bool layout_has_debug_header(const void *words, uintptr_t address, size_t size,
                                           size_t header_size)
{
	const uintptr_t *body = (const void *)((const char *)words + header_size);
	return size > header_size &&
	       body[-1] == (UINT64_C(0xfedcedcbfedcedcb) ^ (address + header_size));
}

#endif
