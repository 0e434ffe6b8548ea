#include "stack_groups.h"

struct grouping {
	GArray *groups;
	GHashTable *indexes; /* from 1, by the frames and the sort */
};

static void add_stack(struct grouping *grouping, struct found_stacks stack,
                      const struct stack_frame *frames, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (i < WIRE_INNER_FRAMES || i + WIRE_OUTER_FRAMES >= count)
			stack.frames[stack.depth++] = frames[i].return_address;
	GByteArray *bytes = g_byte_array_append(g_byte_array_new(), (const void *)stack.frames,
	                                        (unsigned)(stack.depth * sizeof *stack.frames));
	g_autoptr(GBytes) key = g_byte_array_free_to_bytes(
	        g_byte_array_append(bytes, (const void *)&stack.are_fibers, 1));
	const unsigned index = GPOINTER_TO_UINT(g_hash_table_lookup(grouping->indexes, key));
	if (!index) {
		g_array_append_val(grouping->groups, stack);
		g_hash_table_insert(grouping->indexes, g_steal_pointer(&key),
		                    GUINT_TO_POINTER(grouping->groups->len));
		return;
	}
	struct found_stacks *group =
	        &g_array_index(grouping->groups, struct found_stacks, index - 1);
	group->count++;
	group->bytes += stack.bytes;
	group->page_bytes += stack.page_bytes;
}

static void add_thread(struct grouping *grouping, struct found_stacks stack, uint64_t id,
                       const GArray *frames)
{
	const struct stack_frame *first = NULL;
	size_t count = 0;
	FOR_EACH_ITEM (const struct stack_frame, frame, frames)
		if (frame->thread == id && !count++)
			first = frame;
	add_stack(grouping, stack, first, count);
}

static bool has_word(const uintptr_t *words, size_t count, uintptr_t word)
{
	while (count && words[count - 1] != word)
		count--;
	return count;
}

/*
 * The program may still refer to a fiber that has ended. Crystal has taken such a fiber off its
 * doubly linked list, so no fiber that it points to points back.
 */
static bool is_listed(const struct heap *heap, uintptr_t fiber)
{
	struct place own, other;
	if (!blocks_locate(&heap->blocks, fiber, &own) || !slots_have(heap->live, place_slot(own)))
		return false;
	const uintptr_t *words = place_words(own);
	const size_t count = own.block->size / HEAP_WORD;
	for (size_t i = 1; i < count; i++)
		if (words[i] != fiber && blocks_locate(&heap->blocks, words[i], &other) &&
		    other.block->size == own.block->size && other.block->kind == own.block->kind &&
		    (uint32_t)*place_words(other) == (uint32_t)*words &&
		    has_word(place_words(other), count, fiber))
			return true;
	return false;
}

/* Returns the address of the block that a fiber runs, or 0. Its name comes before that block. */
static uintptr_t routine_of(const struct heap *heap, uintptr_t fiber)
{
	struct place place;
	if (!blocks_locate(&heap->blocks, fiber, &place))
		return 0;
	for (size_t i = place.block->size / HEAP_WORD; i-- > 0;) {
		const uintptr_t word = place_words(place)[i];
		const struct mapping *mapping = image_mapping(heap->image, word);
		if (mapping && mapping->is_executable)
			return word;
	}
	return 0;
}

static bool is_fiber(const struct root_words *root)
{
	return root->kind == HEAP_ROOT_LANGUAGE_STACK && root->where == HEAP_STACK_OF_FIBER;
}

/*
 * A stack may have several roots, which follow each other: the parts that were never written are
 * left out. This returns the end of those roots.
 */
static const struct root_words *measure(const struct root_words *root, const struct root_words *end,
                                        struct found_stacks *stack)
{
	const struct root_words *first = root;
	*stack = (struct found_stacks){is_fiber(root), .count = 1};
	for (; root < end && root->kind == first->kind && root->where == first->where &&
	       root->owner == first->owner;
	     root++) {
		stack->bytes += root->range.end - root->range.start;
		stack->page_bytes +=
		        wire_stack_pages(root->range.start, root->range.end, TARGET_PAGE);
	}
	return root;
}

GArray *stack_groups_find(const struct heap *heap, const struct process *process,
                          const GArray *frames)
{
	g_autoptr(GHashTable) indexes = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
	                                                      (GDestroyNotify)g_bytes_unref, NULL);
	struct grouping grouping = {g_array_new(FALSE, FALSE, sizeof(struct found_stacks)),
	                            indexes};
	struct unwinding *unwinding = frames_begin(heap, process);
	const struct root_words *root = (const void *)heap->roots->data,
	                        *end = root + heap->roots->len;
	for (const struct root_words *next; root < end; root = next) {
		struct found_stacks stack;
		next = measure(root, end, &stack);
		if (root->kind == HEAP_ROOT_STACK_WORD)
			add_thread(&grouping, stack, root->where, frames);
		if (!is_fiber(root) || !is_listed(heap, root->owner))
			continue;
		const uintptr_t routine = routine_of(heap, root->owner);
		stack.frames[0] = routine + 1; /* as if it were a return address */
		stack.depth = stack.start_depth = routine != 0;
		g_autoptr(GArray) own = frames_of_fiber(unwinding, root->range.start);
		add_stack(&grouping, stack, (const void *)own->data, own->len);
	}
	frames_end(unwinding);
	return grouping.groups;
}
