#include "pinned.h"

#include "heap/large_array.h"
#include "marking.h"

#define SETTLED UINT32_MAX

struct visit {
	uint32_t slot;
	struct pointers pointers;
};

/* A search for strongly connected components, by Gabow's algorithm and without recursion. */
struct search {
	const struct heap *heap;
	uint32_t *positions; /* of each slot: 0, or its position in `open` from 1, or SETTLED */
	GArray *path;        /* struct visit */
	GArray *open;        /* the slots whose components are not complete */
	GArray *starts;      /* the positions in `open` at which those components begin */
	uint64_t *on_cycle, *on_self_cycle;
};

#define LAST(array, type) g_array_index(array, type, (array)->len - 1)

static void enter(struct search *search, struct place place)
{
	const struct visit visit = {place_slot(place), heap_pointers(search->heap, place)};
	g_array_append_val(search->path, visit);
	search->positions[visit.slot] = g_array_append_val(search->open, visit.slot)->len;
	g_array_append_val(search->starts, search->positions[visit.slot]);
}

static void leave(struct search *search)
{
	const uint32_t position = search->positions[LAST(search->path, struct visit).slot];
	search->path->len--;
	if (LAST(search->starts, uint32_t) != position)
		return;
	search->starts->len--;
	for (const bool is_cycle = search->open->len > position; search->open->len >= position;
	     search->open->len--) {
		search->positions[LAST(search->open, uint32_t)] = SETTLED;
		if (is_cycle)
			slots_add(search->on_cycle, LAST(search->open, uint32_t));
	}
}

static bool is_unreached(const struct heap *heap, uint32_t slot)
{
	return !slots_have(heap->live, slot) && !slots_have(heap->free, slot);
}

static void search_from(struct search *search, struct place first)
{
	if (!search->positions[place_slot(first)])
		enter(search, first);
	while (search->path->len) {
		struct visit *visit = &LAST(search->path, struct visit);
		struct place target;
		if (!heap_next_pointer(search->heap, &visit->pointers, &target)) {
			leave(search);
			continue;
		}
		const uint32_t slot = place_slot(target);
		if (slot == visit->slot)
			slots_add(search->on_self_cycle, slot);
		if (is_unreached(search->heap, slot) && !search->positions[slot])
			enter(search, target);
		while (search->positions[slot] &&
		       LAST(search->starts, uint32_t) > search->positions[slot])
			search->starts->len--;
	}
}

/* An unordered finalizer has a mark procedure that does nothing. */
static bool is_ordered(const struct heap *heap, uintptr_t procedure, GHashTable *verdicts)
{
	void *verdict;
	uint8_t code[CODE_BYTES];
	if (g_hash_table_lookup_extended(verdicts, (void *)procedure, NULL, &verdict))
		return verdict;
	const bool is = image_read(heap->image, procedure, code, sizeof code) &&
	                !registers_code_is_empty_function(code);
	g_hash_table_insert(verdicts, (void *)procedure, GINT_TO_POINTER(is));
	return is;
}

/*
 * A finalizer may be registered to ignore an object's pointers to itself, as Crystal's are. We
 * cannot see that, so such an object counts as pinned only if a collection has kept it.
 */
static bool is_pinned(struct search *search, struct place object)
{
	const uint32_t slot = place_slot(object);
	search_from(search, object);
	return slots_have(search->on_cycle, slot) ||
	       (slots_have(search->on_self_cycle, slot) && !search->heap->is_crystal &&
	        blocks_was_marked(&search->heap->blocks, slot));
}

void pinned_mark(struct heap *heap)
{
	g_autoptr(GHashTable) verdicts = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) pinned = g_array_new(FALSE, FALSE, sizeof(uintptr_t)),
	                  path = g_array_new(FALSE, FALSE, sizeof(struct visit)),
	                  open = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
	                  starts = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	g_autofree uint64_t *on_cycle = g_new0(uint64_t, blocks_set_words(&heap->blocks)),
	                    *on_self_cycle = g_new0(uint64_t, blocks_set_words(&heap->blocks));
	struct search search = {
	        heap,         large_array_new(heap->blocks.slots + 1, sizeof(uint32_t)),
	        path,         open,
	        starts,       on_cycle,
	        on_self_cycle};
	FOR_EACH_ITEM (const struct finalizer, finalizer, heap->finalizers) {
		struct place object;
		if (blocks_locate(&heap->blocks, finalizer->object, &object) &&
		    is_unreached(heap, place_slot(object)) &&
		    is_ordered(heap, finalizer->order, verdicts) && is_pinned(&search, object))
			g_array_append_val(pinned, finalizer->object);
	}
	large_array_free(search.positions);
	if (!pinned->len)
		return;
	heap_add_root(heap, HEAP_ROOT_CYCLE, 0, pinned->data, pinned->len);
	marking_from_words(heap, (const void *)pinned->data, pinned->len, false);
}
