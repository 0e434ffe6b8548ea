#include "libgc_objects.h"

#include "inspect/finalizer_entries.h"

enum {
	/* A thread's structure begins with a link, in 8.3 a pointer, and then the pthread_t. */
	THREAD_HEAD_WORDS = 3,
	LONGEST_THREAD_WORDS = 1024,
	/*
	 * A thread's free list that was never used is the number 1, and a larger one counts uses.
	 * When the thread ends, each of its lists becomes the size of a block.
	 */
	UNUSED_LISTS_IN_A_ROW = 8,
	LARGEST_LIST_COUNT = 8192,
	LARGEST_ENTRY = 128,
	HIDDEN_BITS = 48,
};

/* Runs a statement for each copied word of libgc's static data, with its address. */
#define FOR_EACH_LIBGC_WORD(word, heap)                                                            \
	FOR_EACH_ITEM (const struct copied, copied, (heap)->copied)                                \
		if (range_find((heap)->libgc_data, copied->range.start))                           \
			for (const uintptr_t *word = copied->words;                                \
			     word < copied->words +                                                \
			                    (copied->range.end - copied->range.start) / HEAP_WORD; \
			     word++)

static void add_structure(struct heap *heap, uintptr_t address)
{
	struct place place;
	if (!blocks_locate_start(&heap->blocks, address, &place))
		return;
	slots_add(heap->libgcs, place_slot(place));
	heap_add_root(heap, HEAP_ROOT_COLLECTOR, 0, &address, 1);
}

/* The C library's structure for a thread points to itself, and so must be ruled out. */
static int thread_of(const struct heap *heap, uintptr_t address, const uintptr_t *head)
{
	const GArray *threads = heap->image->threads;
	for (size_t word = 1; word < THREAD_HEAD_WORDS; word++) {
		if (head[word] == address || !image_mapping(heap->image, head[word]) ||
		    range_find(heap->blocks.heap_ranges, head[word]))
			continue;
		for (unsigned i = 0; i < threads->len; i++)
			if (registers_match_handle(
			            &g_array_index(threads, struct image_thread, i).registers,
			            head[word]))
				return (int)i;
	}
	return -1;
}

/* Returns how many words a structure at the address may have. */
static size_t words_at(const struct heap *heap, uintptr_t address)
{
	struct place place;
	if (blocks_locate(&heap->blocks, address, &place))
		return place.offset || !place.block->descriptor ? 0 : place.block->size / HEAP_WORD;
	const struct copied *copied =
	        range_find(heap->libgc_data, address) ? range_find(heap->copied, address) : NULL;
	return copied ? (copied->range.end - address) / HEAP_WORD : 0;
}

static bool is_ended_list(const struct heap *heap, uintptr_t word)
{
	return word == (uintptr_t)1 << heap->blocks.bits;
}

static bool is_list_head(const struct heap *heap, uintptr_t word)
{
	struct place place;
	return word <= LARGEST_LIST_COUNT || word == UINTPTR_MAX || is_ended_list(heap, word) ||
	       (blocks_locate_start(&heap->blocks, word, &place) && place.block->inverse);
}

struct thread_lists {
	size_t start, end; /* indexes of words; `end` is 0 if there are no lists */
	bool has_ended;
};

/*
 * Finds the free lists in a thread's structure. They are a run of numbers and small objects, and
 * the lists of the last kinds are never used.
 */
static struct thread_lists thread_lists(const struct heap *heap, uintptr_t address)
{
	const size_t count = MIN(words_at(heap, address), LONGEST_THREAD_WORDS);
	const uintptr_t *words = heap_words(heap, address, count);
	struct thread_lists lists = {.start = THREAD_HEAD_WORDS};
	for (size_t i = lists.start, unused = 0; words && i < count; i++) {
		if (!is_list_head(heap, words[i]) && lists.end)
			break;
		lists.start = is_list_head(heap, words[i]) ? lists.start : i + 1;
		unused = words[i] == 1 || is_ended_list(heap, words[i]) ? unused + 1 : 0;
		if (unused >= UNUSED_LISTS_IN_A_ROW)
			lists = (struct thread_lists){lists.start, i, words[i] != 1};
	}
	return lists;
}

/*
 * libgc may still have the structure of a thread that is gone: one that has not been joined, the
 * first thread after it has ended, or any other in the child of a fork. Its pthread_t is then still
 * the address of itself.
 */
static bool has_handle(const struct heap *heap, uintptr_t address, const uintptr_t *head)
{
	for (size_t word = 1; word < THREAD_HEAD_WORDS; word++)
		if (head[word] != address && head[word] >= TARGET_PAGE &&
		    !range_find(heap->blocks.heap_ranges, head[word]) &&
		    !modules_at(heap->modules, head[word]) &&
		    image_word(heap->image, head[word]) == head[word])
			return true;
	return false;
}

/*
 * Returns whether this may be a thread's structure, and so may link to another. A structure of the
 * program's may begin in the same way, so one with free lists is preferred. A new thread may have
 * the pthread_t of one that has ended.
 */
static bool take_structure(const struct heap *heap, uintptr_t address, const uintptr_t *head,
                           GArray *found)
{
	const struct thread_lists lists = thread_lists(heap, address);
	const int thread = lists.has_ended ? -1 : thread_of(heap, address, head);
	if (thread >= 0 && (!g_array_index(found, uintptr_t, thread) || lists.end))
		g_array_index(found, uintptr_t, thread) = address;
	const bool is_gone = thread < 0 && has_handle(heap, address, head);
	if (is_gone && lists.end)
		g_array_append_val(found, address);
	return thread >= 0 || is_gone || lists.end;
}

GArray *libgc_objects_find_threads(struct heap *heap)
{
	GArray *found = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(uintptr_t)),
	                                 heap->image->threads->len);
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	FOR_EACH_LIBGC_WORD (word, heap) {
		const uintptr_t *head;
		for (uintptr_t at = *word; words_at(heap, at) >= THREAD_HEAD_WORDS &&
		                           (head = heap_words(heap, at, THREAD_HEAD_WORDS)) &&
		                           g_hash_table_add(seen, (void *)at) &&
		                           take_structure(heap, at, head, found);)
			at = *head;
	}
	return found;
}

/* All the objects of a list are of one kind and size. */
static void take_free_list(struct heap *heap, uintptr_t address)
{
	struct place first, place;
	if (!blocks_locate_start(&heap->blocks, address, &first))
		return;
	for (; blocks_locate_start(&heap->blocks, address, &place) &&
	       place.block->size == first.block->size && place.block->kind == first.block->kind &&
	       !slots_have(heap->free, place_slot(place));
	     address = *place_words(place)) {
		slots_add(heap->free, place_slot(place));
		((struct block *)place.block)->has_free = true;
	}
}

static void take_thread(struct heap *heap, uintptr_t address)
{
	const struct thread_lists lists = thread_lists(heap, address);
	const uintptr_t *words = lists.end ? heap_words(heap, address, lists.end) : NULL;
	if (!words)
		return;
	add_structure(heap, address);
	add_structure(heap, words[1]); /* in 8.3, the description of its stack */
	for (size_t i = lists.start; i < lists.end; i++)
		take_free_list(heap, words[i]);
}

void libgc_objects_order_copies(struct heap *heap)
{
	uintptr_t lists[MOST_KINDS];
	const unsigned kinds = libgc_read_kinds(&heap->arrays, heap->image, lists);
	const size_t size = libgc_list_count(&heap->arrays) * HEAP_WORD;
	for (unsigned i = 0; i < kinds; i++)
		if (!range_find(heap->blocks.heap_ranges, lists[i]) &&
		    !range_find(heap->libgc_data, lists[i]) && lists[i] % HEAP_WORD == 0 &&
		    image_mapping(heap->image, lists[i]))
			heap_order_copy(heap, (struct range){lists[i], lists[i] + size});
}

/* The table of kinds has room for more kinds, and whatever follows it does not pass the checks. */
static void take_kinds(struct heap *heap)
{
	const struct libgc_arrays *arrays = &heap->arrays;
	for (size_t kind = 0; kind < MOST_KINDS; kind++) {
		const uintptr_t *entry = heap_words(
		                        heap, arrays->kinds + kind * arrays->kind_words * HEAP_WORD,
		                        1),
		                *lists = entry ? heap_words(heap, *entry, libgc_list_count(arrays))
		                               : NULL;
		if (!lists)
			return;
		add_structure(heap, *entry);
		for (size_t i = 0; i < libgc_list_count(arrays); i++) {
			struct place place;
			if (blocks_locate(&heap->blocks, lists[i], &place) &&
			    place.block->kind == kind && place.block->size == i * GRANULE)
				take_free_list(heap, lists[i]);
		}
	}
}

static const struct finalizer_entry *entry_at(const struct heap *heap, uintptr_t address,
                                              struct place *place)
{
	return blocks_locate_start(&heap->blocks, address, place) &&
	                       place->block->kind == KIND_NORMAL &&
	                       place->block->size <= LARGEST_ENTRY &&
	                       place->block->size >= 2 * GRANULE - HEAP_WORD
	               ? (const void *)place_words(*place)
	               : NULL;
}

/* An entry begins with an inverted address, which libgc does not take for a pointer. */
static bool is_hidden(const struct heap *heap, uintptr_t word)
{
	return !(~word >> HIDDEN_BITS) && image_mapping(heap->image, ~word);
}

/* Whether the object is a hash table of finalizers or weak links with at least one entry. */
static bool is_table(const struct heap *heap, struct place table)
{
	const uintptr_t *buckets = place_words(table);
	struct place place;
	size_t used = 0;
	for (size_t i = 0; table.block->kind == KIND_NORMAL && table.block->descriptor &&
	                   i < table.block->size / HEAP_WORD;
	     i++) {
		const struct finalizer_entry *entry = entry_at(heap, buckets[i], &place);
		if (buckets[i] && (!entry || !is_hidden(heap, entry->object)))
			return false;
		used += entry != NULL;
	}
	return used;
}

/* Releases differ in which word has the order. The word before that or after it has a size. */
static void note_finalizer(struct heap *heap, const struct finalizer_entry *entry, size_t size)
{
	struct place object;
	if (size < sizeof *entry || !blocks_locate_start(&heap->blocks, ~entry->object, &object))
		return;
	const bool has_size_last = entry->rest[2] + GRANULE > object.block->size &&
	                           entry->rest[2] <= object.block->size;
	const struct finalizer finalizer = {~entry->object, entry->rest[has_size_last ? 0 : 2]};
	g_array_append_val(heap->finalizers, finalizer);
}

static void take_entries(struct heap *heap, uintptr_t address)
{
	struct place place;
	for (const struct finalizer_entry *entry; (entry = entry_at(heap, address, &place)) &&
	                                          !slots_have(heap->libgcs, place_slot(place));
	     address = entry->next) {
		slots_add(heap->libgcs, place_slot(place));
		note_finalizer(heap, entry, place.block->size);
	}
}

/* The queue of finalizers that wait to run has plain addresses, and each entry has a function. */
static bool is_queue(const struct heap *heap, uintptr_t address)
{
	struct place place, object;
	const struct finalizer_entry *entry = entry_at(heap, address, &place);
	return entry && place.block->size >= sizeof *entry &&
	       !slots_have(heap->free, place_slot(place)) &&
	       blocks_locate_start(&heap->blocks, entry->object, &object) &&
	       modules_at(heap->modules, entry->finalizer);
}

static bool is_blank(struct place place)
{
	const uintptr_t *words = place_words(place);
	for (size_t i = 0; i < place.block->size / HEAP_WORD; i++)
		if (words[i])
			return false;
	return true;
}

/* Since 8.2 the tables are in GC_arrays, where a blank object or a queue can be nothing else. */
static void take_tables(struct heap *heap)
{
	FOR_EACH_LIBGC_WORD (word, heap) {
		const uintptr_t address =
		        copied->range.start + (size_t)(word - copied->words) * HEAP_WORD;
		const bool is_variable = range_contains(heap->arrays.variables, address);
		struct place place;
		if ((address >= heap->arrays.variables.end && address < heap->arrays.top_index) ||
		    !blocks_locate_start(&heap->blocks, *word, &place) ||
		    !place.block->descriptor || slots_have(heap->libgcs, place_slot(place)))
			continue;
		if (is_table(heap, place)) {
			add_structure(heap, *word);
			for (size_t i = 0; i < place.block->size / HEAP_WORD; i++)
				take_entries(heap, place_words(place)[i]);
		} else if (is_variable && is_queue(heap, *word)) {
			take_entries(heap, *word);
			add_structure(heap, *word);
		} else if (is_variable && is_blank(place) && *word % TARGET_PAGE) {
			add_structure(heap, *word);
		}
	}
}

void libgc_objects_find(struct heap *heap, const GArray *threads)
{
	take_kinds(heap);
	FOR_EACH_ITEM (const uintptr_t, structure, threads)
		take_thread(heap, *structure);
	take_tables(heap);
}
