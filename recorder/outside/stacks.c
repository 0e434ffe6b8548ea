#include "stacks.h"

#include "static_roots.h"

enum {
	LARGEST_FOREIGN_STACK = 8 << 20,
	STACK_DESCRIPTION_WORDS = 12,
	SMALLEST_FIBER = 64,
	LARGEST_FIBER = 384,
	MOST_CRYSTAL_TYPES = 1 << 20,
	LAST_FIBER_STATE = 3,
	GUILE_STACK_POINTER = 2,
	GUILE_VM_WORDS = 24,
};

/* A stack that an object describes. The range is the part that was in use at its last switch. */
struct owned_stack {
	struct range range;
	uintptr_t owner;
	enum heap_language_stack sort;
};

/* Returns the mapping of an address, if a stack that is no object could lie there. */
static const struct mapping *stack_mapping(const struct heap *heap, uintptr_t address)
{
	const struct mapping *mapping =
	        address >= TARGET_PAGE && address % HEAP_WORD == 0 &&
	                        !range_find(heap->blocks.heap_ranges, address)
	                ? image_mapping(heap->image, address)
	                : NULL;
	return mapping && mapping->is_writable && !*mapping->path ? mapping : NULL;
}

/* Returns the least of the words that is aligned and lies above `top` in its mapping, or 0. */
static uintptr_t bottom_among(const struct heap *heap, const uintptr_t *words, size_t count,
                              uintptr_t top, size_t alignment)
{
	const struct mapping *mapping = stack_mapping(heap, top);
	uintptr_t bottom = 0;
	for (size_t i = 0; mapping && i < count; i++)
		if (words[i] > top && words[i] <= mapping->range.end && words[i] % alignment == 0 &&
		    (!bottom || words[i] < bottom) && stack_mapping(heap, words[i] - HEAP_WORD))
			bottom = words[i];
	return bottom;
}

/*
 * A Crystal fiber has its saved stack pointer with a small number for its state after it, and the
 * bottom of the same stack in another word. Their offsets differ between releases.
 */
static void find_fiber(const struct heap *heap, struct place place, GArray *found)
{
	const uintptr_t *words = place_words(place);
	const size_t count = place.block->size / HEAP_WORD;
	struct place object;
	if ((uint32_t)*words - 1 >= MOST_CRYSTAL_TYPES)
		return;
	for (size_t i = 1; i + 1 < count; i++) {
		if (words[i + 1] > LAST_FIBER_STATE || words[i] <= UINT32_MAX ||
		    blocks_locate(&heap->blocks, words[i], &object))
			continue;
		const struct owned_stack stack = {
		        {words[i], bottom_among(heap, words, count, words[i], HEAP_WORD)},
		        place_start(place),
		        HEAP_STACK_OF_FIBER};
		if (stack.range.end)
			g_array_append_val(found, stack);
	}
}

/* In Guile 3 a thread is an object with a mark procedure, and begins with the state of its VM. */
static void find_guile_thread(struct heap *heap, struct place place, GArray *found)
{
	const uintptr_t *words = place_words(place), top = words[GUILE_STACK_POINTER];
	const struct owned_stack stack = {
	        {top, bottom_among(heap, words, GUILE_VM_WORDS, top, TARGET_PAGE)},
	        place_start(place),
	        HEAP_STACK_OF_VM};
	if (!stack.range.end)
		return;
	g_array_append_val(found, stack);
	for (size_t i = 0; i < GUILE_VM_WORDS; i++)
		if (words[i] < top && words[i] % TARGET_PAGE == 0 &&
		    stack_mapping(heap, words[i]) == stack_mapping(heap, top))
			ranges_extend(heap->dead_stacks, (struct range){words[i], top});
}

static GArray *find_owned_stacks(struct heap *heap)
{
	GArray *found = g_array_new(FALSE, FALSE, sizeof(struct owned_stack));
	bool has_guile = false;
	FOR_EACH_ITEM (const struct loaded_module, module, heap->modules)
		has_guile |= MODULE_IS_NAMED(module, "libguile-3");
	FOR_EACH_ITEM (const struct block, block, heap->blocks.all) {
		const bool may_have_fibers = heap->is_crystal && block->kind == KIND_NORMAL &&
		                             block->size >= SMALLEST_FIBER &&
		                             block->size <= LARGEST_FIBER,
		           may_have_threads =
		                   has_guile && block->size >= GUILE_VM_WORDS * HEAP_WORD &&
		                   (block->descriptor & DESCRIPTOR_TAGS) == DESCRIPTOR_PROCEDURE;
		for (uint32_t i = 0; (may_have_fibers || may_have_threads) && i < block->count; i++)
			if (may_have_fibers)
				find_fiber(heap, (struct place){block, i, 0}, found);
			else
				find_guile_thread(heap, (struct place){block, i, 0}, found);
	}
	return found;
}

/* Returns the stack that the thread began with, without the C library's structure above it. */
static struct range own_stack(const struct heap *heap, const struct image_thread *thread)
{
	const bool is_first = thread->id == (uint32_t)heap->image->own_pid;
	const uintptr_t pointer = thread->registers.thread_pointer;
	const struct mapping *first = image_mapping(heap->image, heap->image->first_stack),
	                     *other = image_mapping(heap->image, pointer);
	/* In the child of a fork, the first thread has the stack of the thread that forked. */
	if (other &&
	    (!is_first || (range_contains(other->range, registers_stack(&thread->registers)) &&
	                   pointer - registers_stack(&thread->registers) < LARGEST_FOREIGN_STACK)))
		return (struct range){other->range.start, pointer};
	return first && is_first ? first->range : (struct range){0};
}

/* libgc's structure for a thread has the bottom that the program gave to GC_set_stackbottom(). */
static uintptr_t bottom_for_libgc(const struct heap *heap, uintptr_t structure, struct range within)
{
	const uintptr_t *own = heap_words(heap, structure, STACK_DESCRIPTION_WORDS),
	                *places[] = {own, own ? heap_words(heap, own[1], 1) : NULL};
	const size_t counts[] = {STACK_DESCRIPTION_WORDS, 1};
	uintptr_t bottom = 0;
	for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
		for (size_t j = 0; places[i] && j < counts[i]; j++)
			if (places[i][j] > within.start && places[i][j] <= within.end &&
			    places[i][j] % GRANULE == 0)
				bottom = MAX(bottom, places[i][j]);
	return bottom;
}

/* Returns the end of a stack that is a fiber's, a coroutine's or that of a signal handler. */
static uintptr_t foreign_bottom(const struct heap *heap, uintptr_t top, uintptr_t structure,
                                const GArray *owned)
{
	const struct mapping *mapping = image_mapping(heap->image, top);
	struct place place;
	if (blocks_locate(&heap->blocks, top, &place))
		return place_start(place) + place.block->size;
	struct range within = {top, mapping ? MIN(mapping->range.end, top + LARGEST_FOREIGN_STACK)
	                                    : top};
	FOR_EACH_ITEM (const struct range, range, heap->blocks.heap_ranges)
		if (range->start > top)
			within.end = MIN(within.end, range->start);
	FOR_EACH_ITEM (const struct owned_stack, stack, owned)
		if (stack->range.end > top)
			within.end = MIN(within.end, stack->range.end);
	const uintptr_t told = heap->is_crystal ? 0 : bottom_for_libgc(heap, structure, within);
	return told ? told : within.end;
}

static void lower_to_stack(G_GNUC_UNUSED uintptr_t address, const uintptr_t *words, size_t count,
                           void *data)
{
	struct range *own = data, *used = own + 1;
	for (size_t i = 0; i < count; i++)
		if (range_contains(*own, words[i]))
			used->start = MIN(used->start, words[i]);
}

/*
 * A thread that has left its own stack, for a signal handler or a coroutine, has saved where it
 * was. The lowest address in its own stack that the other stack has is taken for that.
 */
static struct range suspended_part(const struct heap *heap, struct range own, struct range foreign)
{
	struct range own_and_used[] = {own, {own.end, own.end}};
	image_visit(heap->image, foreign, 0, lower_to_stack, own_and_used);
	return own_and_used[1];
}

static void add_thread(struct heap *heap, const struct image_thread *thread, uintptr_t structure,
                       const GArray *owned, GArray *running)
{
	const struct root_words model = {.kind = HEAP_ROOT_STACK_WORD, .where = thread->id};
	const uintptr_t top = registers_stack(&thread->registers) / HEAP_WORD * HEAP_WORD;
	const struct range own = own_stack(heap, thread);
	const bool is_on_own = range_contains(own, top);
	const struct range used = {top - MIN(top, registers_red_zone),
	                           is_on_own ? own.end
	                                     : foreign_bottom(heap, top, structure, owned)};
	heap_add_root(heap, HEAP_ROOT_STACK, thread->id, &thread->registers,
	              sizeof thread->registers / HEAP_WORD);
	static_roots_add_range(heap, used, model);
	g_array_append_val(running, used);
	if (!is_on_own && !heap->is_crystal)
		static_roots_add_range(heap, suspended_part(heap, own, used), model);
	heap->doubts |= thread->was_left_running ? WIRE_DOUBT_THREAD_RAN_ON : 0;
}

/*
 * libgc scans only the threads that are registered with it. Its own marker threads are not, and
 * their stacks are full of old addresses. A fiber in the middle of a switch says that it is
 * running before a thread is on its stack.
 */
void stacks_add(struct heap *heap, const uintptr_t *threads)
{
	g_autoptr(GArray) owned = find_owned_stacks(heap), running = ranges_new();
	const GArray *all = heap->image->threads;
	bool knows_threads = false;
	for (unsigned i = 0; i < all->len; i++)
		knows_threads |= threads[i] != 0;
	for (unsigned i = 0; i < all->len; i++) {
		const struct image_thread *thread = &g_array_index(all, struct image_thread, i);
		if (threads[i] || !knows_threads || thread->was_left_running)
			add_thread(heap, thread, threads[i], owned, running);
	}
	ranges_merge(running);
	FOR_EACH_ITEM (const struct owned_stack, stack, owned)
		if (!range_find(running, stack->range.end - 1))
			static_roots_add_range(heap, stack->range,
			                       (struct root_words){.kind = HEAP_ROOT_LANGUAGE_STACK,
			                                           .where = stack->sort,
			                                           .owner = stack->owner});
}
