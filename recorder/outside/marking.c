#include "marking.h"

#include "lookahead.h"

struct pending {
	uint32_t block, index;
};

struct marker {
	struct heap *heap;
	const struct block *blocks;
	struct pending *stack;
	size_t depth, room;
};

static inline void reach(struct marker *marker, struct place place, uint32_t origin)
{
	const uint32_t slot = place_slot(place);
	if (slots_have(marker->heap->live, slot) ||
	    (place.block->has_free && slots_have(marker->heap->free, slot)))
		return;
	slots_add(marker->heap->live, slot);
	marker->heap->origins[slot] = origin;
	if (!place.block->descriptor)
		return;
	if (G_UNLIKELY(marker->depth == marker->room))
		marker->stack = g_renew(struct pending, marker->stack,
		                        marker->room = 2 * marker->room + 1024);
	marker->stack[marker->depth++] =
	        (struct pending){(uint32_t)(place.block - marker->blocks), place.index};
}

static void drain(struct marker *marker)
{
	struct heap *heap = marker->heap;
	struct lookahead ahead;
	lookahead_begin(&ahead, &heap->blocks, heap->live, heap->origins, sizeof *heap->origins);
	for (struct place target; lookahead_length(&ahead) || marker->depth;) {
		while (lookahead_length(&ahead) < LOOKAHEAD && marker->depth) {
			const struct pending next = marker->stack[--marker->depth];
			lookahead_add(&ahead,
			              (struct place){marker->blocks + next.block, next.index, 0});
		}
		const struct place object = lookahead_take(&ahead);
		const uint32_t origin = heap->origins[place_slot(object)];
		struct pointers pointers = heap_pointers(heap, object);
		while (heap_next_pointer(marker->heap, &pointers, &target))
			reach(marker, target, origin);
	}
	g_free(marker->stack);
}

static struct marker marker_for(struct heap *heap)
{
	return (struct marker){.heap = heap, .blocks = (const void *)heap->blocks.all->data};
}

/* Each word of static data is an origin of its own, counted from `origin`. */
static void mark_words(struct heap *heap, const uintptr_t *words, size_t count, uint32_t origin)
{
	struct marker marker = marker_for(heap);
	struct place place;
	for (size_t i = 0; i < count; i++)
		if (heap_follow(heap, words[i], origin == ORIGIN_STACK, &place))
			reach(&marker, place,
			      origin < ORIGIN_STATIC ? origin : origin + (uint32_t)i);
	drain(&marker);
}

void marking_from_words(struct heap *heap, const uintptr_t *words, size_t count, bool is_on_stack)
{
	mark_words(heap, words, count, is_on_stack ? ORIGIN_STACK : ORIGIN_OTHER);
}

static void mark_static_data(struct heap *heap)
{
	uint64_t origin = ORIGIN_STATIC;
	FOR_EACH_ITEM (const struct root_words, root, heap->roots) {
		const size_t count = root->kind == HEAP_ROOT_STATIC ? root_word_count(root) : 0;
		mark_words(heap, root->words, count,
		           origin + count < UINT32_MAX ? (uint32_t)origin : ORIGIN_OTHER);
		origin += count;
	}
}

uintptr_t marking_origin_address(const struct heap *heap, uint32_t origin)
{
	size_t index = origin - ORIGIN_STATIC;
	FOR_EACH_ITEM (const struct root_words, root, heap->roots) {
		const size_t count = root->kind == HEAP_ROOT_STATIC ? root_word_count(root) : 0;
		if (index < count)
			return root->range.start + index * sizeof *root->words;
		index -= count;
	}
	return 0;
}

/* libgc keeps the marks of uncollectable objects set, also for those on its free lists. */
static void mark_uncollectable(struct heap *heap)
{
	struct marker marker = marker_for(heap);
	FOR_EACH_ITEM (const struct block, block, heap->blocks.all)
		for (uint32_t i = 0; block_is_uncollectable(block) && i < block->count; i++)
			if (blocks_was_marked(&heap->blocks, block->first_slot + i))
				reach(&marker, (struct place){block, i, 0}, ORIGIN_UNCOLLECTABLE);
	drain(&marker);
}

static bool is_alive(const struct heap *heap, uintptr_t object)
{
	struct place place;
	return blocks_locate(&heap->blocks, object, &place) &&
	       slots_have(heap->live, place_slot(place));
}

/* The owners of stacks are all in one list, which a variable holds, so one round finds them. */
void marking_from_roots(struct heap *heap)
{
	unsigned kept = 0;
	mark_static_data(heap);
	mark_uncollectable(heap);
	FOR_EACH_ITEM (const struct root_words, root, heap->roots)
		if (!root->owner && root->kind != HEAP_ROOT_STATIC)
			marking_from_words(heap, root->words, root_word_count(root),
			                   root_is_stack(root));
	FOR_EACH_ITEM (const struct root_words, root, heap->roots)
		if (!root->owner || is_alive(heap, root->owner))
			g_array_index(heap->roots, struct root_words, kept++) = *root;
	g_array_set_size(heap->roots, kept);
	FOR_EACH_ITEM (const struct root_words, root, heap->roots)
		if (root->owner)
			marking_from_words(heap, root->words, root_word_count(root), true);
}
