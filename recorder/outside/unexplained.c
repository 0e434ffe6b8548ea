#include "unexplained.h"

#include "inspect/target_module.h"
#include "marking.h"

/* A larger mapping is address space that something has only reserved, as a sanitizer does. */
static const uint64_t largest_mapping = UINT64_C(1) << 38;
enum { LOCAL_MARK_STACK_BYTES = 64 * 1024 };

enum evidence { NO_OTHER_ROOTS, HAS_OTHER_ROOTS, MAY_HAVE_OTHER_ROOTS };

static bool uses_pushing(const struct heap *heap, const struct loaded_module *module)
{
	static const char *const names[] = {"GC_set_push_other_roots", "GC_push_other_roots",
	                                    "GC_new_proc", "GC_new_proc_inner"};
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		const struct module_symbol symbol =
		        module_symbol(&heap->target, &module->inspected, names[i]);
		if (symbol.is_imported || symbol.address)
			return true;
	}
	return false;
}

/* A program can push roots through a shared libgc only if it names one of a few symbols. */
static enum evidence look_for_pushers(const struct heap *heap)
{
	const struct loaded_module *libgc = modules_at(heap->modules, heap->arrays.top_index);
	if (heap->is_crystal) /* it pushes only its fibers */
		return NO_OTHER_ROOTS;
	if (!libgc || !MODULE_IS_NAMED(libgc, "libgc.", "libgc-"))
		return MAY_HAVE_OTHER_ROOTS;
	FOR_EACH_ITEM (const struct loaded_module, module, heap->modules)
		if (module != libgc && !MODULE_IS_NAMED(module, "libgclife") &&
		    module_needs(&heap->target, &module->inspected, "libgc") &&
		    uses_pushing(heap, module))
			return HAS_OTHER_ROOTS;
	return NO_OTHER_ROOTS;
}

/*
 * libgc's mark stacks are full of old addresses. Its variables have the start and the end of the
 * main one side by side, and the start of a smaller one.
 */
static void ignore_mark_stacks(const struct heap *heap, GArray *ignored)
{
	const size_t count =
	        (heap->arrays.variables.end - heap->arrays.variables.start) / HEAP_WORD;
	const uintptr_t *words = heap_words(heap, heap->arrays.variables.start, count);
	for (size_t i = 0; words && i + 2 < count; i++) {
		const struct mapping *mapping = image_mapping(heap->image, words[i]);
		if (!mapping || modules_at(heap->modules, words[i]))
			continue;
		const bool is_main =
		        words[i + 1] > words[i] && words[i + 1] <= mapping->range.end &&
		        words[i + 2] + GRANULE >= words[i] && words[i + 2] <= words[i + 1];
		ranges_extend(ignored, (struct range){words[i],
		                                      is_main ? words[i + 1]
		                                              : words[i] + LOCAL_MARK_STACK_BYTES});
	}
}

/* Below a thread's stack pointer are only old frames. */
static void ignore_thread_stacks(const struct heap *heap, GArray *ignored)
{
	FOR_EACH_ITEM (const struct image_thread, thread, heap->image->threads) {
		const uintptr_t top = registers_stack(&thread->registers),
		                pointer = thread->registers.thread_pointer;
		const struct mapping *mapping = image_mapping(heap->image, top);
		if (mapping && range_contains(mapping->range, heap->image->first_stack))
			ranges_extend(ignored, mapping->range);
		else if (mapping && pointer > top && pointer < mapping->range.end)
			ranges_extend(ignored, (struct range){mapping->range.start, pointer});
	}
}

static GArray *other_memory(const struct heap *heap)
{
	g_autoptr(GArray) all = ranges_new(), ignored = ranges_new();
	const GArray *known[] = {heap->blocks.heap_ranges, heap->blocks.index_ranges,
	                         heap->tracked.memory, heap->dead_stacks};
	FOR_EACH_ITEM (const struct mapping, mapping, heap->image->mappings)
		if (mapping->is_writable && !mapping->is_shared &&
		    mapping->range.end - mapping->range.start < largest_mapping)
			image_clip(heap->image, mapping->range, all);
	for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
		g_array_append_vals(ignored, known[i]->data, known[i]->len);
	FOR_EACH_ITEM (const struct copied, copied, heap->copied)
		ranges_extend(ignored, copied->range);
	ignore_mark_stacks(heap, ignored);
	ignore_thread_stacks(heap, ignored);
	return ranges_without(all, ignored);
}

static void mark_from(G_GNUC_UNUSED uintptr_t address, const uintptr_t *words, size_t count,
                      void *heap)
{
	marking_from_words(heap, words, count, false);
}

static void mark_from_kept(G_GNUC_UNUSED uintptr_t address, const uintptr_t *words, size_t count,
                           void *data)
{
	struct heap *heap = data;
	struct place place;
	for (size_t i = 0; i < count; i++)
		if (heap_follow(heap, words[i], false, &place) &&
		    !slots_have(heap->live, place_slot(place)) &&
		    blocks_was_marked(&heap->blocks, place_slot(place)))
			marking_from_words(heap, words + i, 1, false);
}

/*
 * A stack may be a large pointer-free object, as ECL's are. Such objects are not cleared, so their
 * words count only if they lead to an object that the last collection kept.
 */
static void search_pointer_free(struct heap *heap)
{
	FOR_EACH_ITEM (const struct block, block, heap->blocks.all) {
		g_autoptr(GArray) used = NULL;
		if (block->descriptor || block->inverse ||
		    !slots_have(heap->live, block->first_slot))
			continue;
		image_clip(heap->image, (struct range){block->start, block->start + block->size},
		           used = ranges_new());
		FOR_EACH_ITEM (const struct range, range, used)
			image_visit(heap->image, *range, 0, mark_from_kept, heap);
	}
}

/*
 * Where the symbols prove nothing, old addresses in other memory would make much garbage seem
 * unexplained. So the finds count only if libgc's last collection has kept one of them.
 */
void unexplained_mark(struct heap *heap)
{
	const enum evidence evidence = look_for_pushers(heap);
	const size_t words = blocks_set_words(&heap->blocks);
	if (evidence == NO_OTHER_ROOTS)
		return;
	g_autofree uint64_t *explained = g_memdup2(heap->live, words * sizeof *explained);
	g_autoptr(GArray) others = other_memory(heap);
	FOR_EACH_ITEM (const struct range, range, others)
		image_visit(heap->image,
		            (struct range){(range->start + HEAP_WORD - 1) / HEAP_WORD * HEAP_WORD,
		                           range->end},
		            0, mark_from, heap);
	if (evidence == HAS_OTHER_ROOTS)
		search_pointer_free(heap);
	bool counts = evidence == HAS_OTHER_ROOTS;
	for (size_t i = 0; i < words; i++)
		counts |= (heap->live[i] & ~explained[i] &
		           g_array_index(heap->blocks.marks, uint64_t, i)) != 0;
	for (size_t i = 0; i < words; i++) {
		heap->unexplained[i] = counts ? heap->live[i] & ~explained[i] : 0;
		heap->live[i] = explained[i] | heap->unexplained[i];
	}
}
