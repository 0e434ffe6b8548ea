/*
 * The heap of another process at one moment, with the objects that its roots reach.
 *
 * The files of this folder fill it in, in the order in which heap_reading.c calls them. Once the
 * copies are made, the process runs again, and only memory that was not copied is read from it.
 */
#ifndef GCLIFE_OUTSIDE_HEAP_H
#define GCLIFE_OUTSIDE_HEAP_H

#include "blocks.h"
#include "format/heap_wire.h"
#include "format/memory_sample.h"
#include "format/record.h"
#include "format/runtime_view.h"
#include "inspect/block_index.h"
#include "inspect/object_layout.h"

/* Words that are roots. They may be registers, or an address that only stands for a root. */
struct root_words {
	struct range range; /* it begins at 0 if the words are not in the process's memory */
	const uintptr_t *words;
	enum heap_root kind;
	uint64_t where; /* as in the trace; not used for static data */
	/* If this is set, the words are a stack that counts only while this object is alive. */
	uintptr_t owner;
};

static inline size_t root_word_count(const struct root_words *root)
{
	return (root->range.end - root->range.start) / sizeof(uintptr_t);
}

struct copied {
	struct range range;
	const uintptr_t *words;
};

/* What tracked.h has copied of the runtime's ledger and logs. */
struct tracked {
	struct runtime_view view; /* all zero without the runtime */
	bool is_recorded;         /* if this is false, only `memory` is of use */
	const uintptr_t *entries;
	const uint64_t *details; /* a detail_t for each entry; null unless the runtime keeps them */
	const uint16_t *low_ids;
	const struct stretch *stretches;
	size_t count, old, stretch_count;
	uint64_t young_id, latest_birth;
	GArray *logs;
	GArray *memory; /* the set of ranges in which the runtime keeps addresses */
};

struct heap {
	struct target target; /* must come first */
	struct image *image;
	GArray *modules;
	struct libgc_arrays arrays;
	struct blocks blocks;
	struct copies *copies;
	GArray *copied;     /* the copies of memory outside the heap, sorted by address */
	GArray *libgc_data; /* the set of the static data of the module that has libgc */
	GArray *roots;
	GArray *static_roots; /* the set that libgc scans, with the parts that were never written */
	GArray *dead_stacks;  /* the set of the parts of a language's stacks that are not in use */
	uint8_t *valid_offsets; /* for each offset below the size of a block */
	bool has_all_interior;  /* every offset is valid */
	bool is_crystal;
	bool needs_ledger;
	struct tracked tracked;
	GArray *finalizers;  /* struct finalizer, for each registered one */
	GPtrArray *reserved; /* memory that lasts as long as the heap */

	/* Sets of slots. */
	uint64_t *free;        /* on a free list */
	uint64_t *live;        /* reached from a root; this includes the next two */
	uint64_t *libgcs;      /* libgc's own structures */
	uint64_t *unexplained; /* reached only from memory that may or may not be a root */

	uint32_t *origins; /* for each live slot; see marking.h. From large_array.h */

	uint64_t time;   /* of the stop, on CLOCK_MONOTONIC, in nanoseconds */
	uint64_t pause;  /* in nanoseconds */
	uint32_t doubts; /* enum wire_doubt */

	bool has_memory; /* its resident memory was sampled, just after the stop */
	struct memory_sample memory;
};

struct finalizer {
	uintptr_t object;
	uintptr_t order; /* the address of the mark procedure that orders it among others */
};

/* Takes over the image. */
struct heap *heap_new(struct image *image);
/* Accepts null. */
void heap_free(struct heap *heap);

/* Returns zeroed memory that lasts as long as the heap. */
void *heap_reserve(struct heap *heap, size_t size);
/*
 * Orders a copy of a range outside the heap, and returns where it will be. Returns null if there is
 * no memory. heap_make_copies() makes all the copies that were ordered.
 */
const uintptr_t *heap_order_copy(struct heap *heap, struct range range);
void heap_make_copies(struct heap *heap);
/* Returns our copy of the words at an address, or null unless all `count` of them were copied. */
const uintptr_t *heap_words(const struct heap *heap, uintptr_t address, size_t count);
/* Adds a root that is a copy of these words, which are not in the process's memory. */
void heap_add_root(struct heap *heap, enum heap_root kind, uint64_t where, const void *words,
                   size_t count);

/* Whether a slot has one of the program's objects that a known root reaches. */
static inline bool heap_is_explained(const struct heap *heap, uint32_t slot)
{
	return slots_have(heap->live, slot) && !slots_have(heap->libgcs, slot) &&
	       !slots_have(heap->unexplained, slot);
}

enum { DEBUG_HEADER_WORDS = 4 };

/* Returns how many words of a slot are the header of libgc's debug allocators. */
static inline size_t place_header_words(struct place place)
{
	return layout_has_debug_header(place_words(place), place_start(place), place.block->size,
	                               DEBUG_HEADER_WORDS * sizeof(uintptr_t))
	               ? DEBUG_HEADER_WORDS
	               : 0;
}

/*
 * Fills in `place` and returns true if libgc would take a word for a pointer to an object. On a
 * stack, it accepts a pointer to anywhere within an object.
 */
static inline bool heap_follow(const struct heap *heap, uintptr_t word, bool is_on_stack,
                               struct place *place)
{
	if (!blocks_locate(&heap->blocks, word, place))
		return false;
	if (!place->offset || is_on_stack)
		return true;
	if (place->offset >> heap->blocks.bits)
		return heap->has_all_interior && !(place->block->flags & BLOCK_IGNORES_OFF_PAGE);
	return heap->valid_offsets[place->offset];
}

static inline bool root_is_stack(const struct root_words *root)
{
	return root->kind == HEAP_ROOT_STACK || root->kind == HEAP_ROOT_STACK_WORD ||
	       root->kind == HEAP_ROOT_LANGUAGE_STACK;
}

/* Goes through the pointers in one object, by libgc's descriptor for it. */
struct pointers {
	const uintptr_t *words;
	struct scanned scanned;
	size_t next; /* the index of the word after the latest pointer */
};

static inline struct pointers heap_pointers(const struct heap *heap, struct place object)
{
	const struct block *block = object.block;
	struct pointers pointers = {place_words(object), {0}, 0};
	if (block->descriptor)
		pointers.scanned = layout_scanned(&heap->target, place_start(object), block->size,
		                                  block->descriptor);
	return pointers;
}

/* Returns false when there are no more. The target may be a free slot. */
static inline bool heap_next_pointer(const struct heap *heap, struct pointers *pointers,
                                     struct place *target)
{
	while (pointers->next < pointers->scanned.words) {
		const size_t index = pointers->next++;
		if (heap_follow(heap, pointers->words[index], false, target) &&
		    layout_is_scanned(pointers->scanned, index))
			return true;
	}
	return false;
}

/* Runs a statement for each slot of a set, as the struct place `place`. `break` does not end it. */
#define FOR_EACH_SLOT(place, heap, set)                                                            \
	FOR_EACH_ITEM (const struct block, place##_block, (heap)->blocks.all)                      \
		for (struct place place = {place##_block, 0, 0}; place.index < place.block->count; \
		     place.index++)                                                                \
			if (slots_have(set, place_slot(place)))

#endif
