#include "heap_reading.h"

#include "failure.h"
#include "heap/large_array.h"
#include "inspect/languages/language.h"
#include "libgc_objects.h"
#include "marking.h"
#include "pinned.h"
#include "recorder/memory/gauge.h"
#include "running.h"
#include "stacks.h"
#include "static_roots.h"
#include "text/text.h"
#include "tracked.h"
#include "unexplained.h"

enum { ATTEMPTS = 4, ATTEMPTS_FOR_LEDGER = 200, RETRY_US = 10 * 1000 };

static uint64_t bytes_to_copy(const struct heap *heap)
{
	uint64_t sum = 0;
	FOR_EACH_ITEM (const struct block, block, heap->blocks.all)
		sum += blocks_copied_size(&heap->blocks, block);
	return sum;
}

/* Returns the memory that the machine can give without swapping, or UINT64_MAX if it is unknown. */
static uint64_t available_memory(void)
{
	static const char label[] = "MemAvailable:";
	g_autofree char *text = NULL;
	const char *line = g_file_get_contents("/proc/meminfo", &text, NULL, NULL)
	                           ? strstr(text, label)
	                           : NULL;
	return line ? g_ascii_strtoull(line + strlen(label), NULL, 10) * 1024 : UINT64_MAX;
}

static bool lacks_memory(const struct heap *heap, GError **error)
{
	return fail(error,
	            "there is not enough free memory to copy the %s heap of %s. %s on a machine "
	            "that has",
	            text_bytes((double)bytes_to_copy(heap)).text, heap->image->title,
	            heap->image->is_core ? "Read it"
	                                 : "Write a core file with gcore, and read that");
}

/*
 * Does all that can be done while the process runs. If we ran the machine out of memory, the kernel
 * would kill its largest process, which is likely to be the one that we are reading.
 */
static bool prepare(struct heap *heap, GError **error)
{
	if (!libgc_arrays_find(&heap->arrays, heap->image, heap->modules, error) ||
	    !blocks_read(&heap->blocks, heap->image, &heap->arrays, error))
		return false;
	heap->is_crystal = language_sets_stack_bottoms(
	        &heap->target, &g_array_index(heap->modules, struct loaded_module, 0).inspected);
	tracked_find_view(heap);
	const uint64_t size = bytes_to_copy(heap);
	if (size + size / 4 > available_memory())
		return lacks_memory(heap, error);
	if (!heap->image->is_core)
		copies_prepare(heap->copies, size);
	return true;
}

static bool stop_beside_ledger(struct heap *heap, GError **error)
{
	for (int attempt = 0; attempt < ATTEMPTS_FOR_LEDGER; attempt++) {
		if (!running_stop(heap->image, error))
			return false;
		tracked_find_view(heap);
		if (!heap->needs_ledger || !tracked_is_changing(heap))
			return true;
		heap->pause += running_release(heap->image);
		g_usleep(RETRY_US);
	}
	return fail(error, "%s was writing records each time that it was stopped",
	            heap->image->title);
}

/* The process may be stopped while libgc is half way through a header. It is then tried again. */
static bool stop(struct heap *heap, GError **error)
{
	for (int attempt = 1;; attempt++) {
		blocks_clear(&heap->blocks);
		if (!stop_beside_ledger(heap, error) ||
		    !blocks_read(&heap->blocks, heap->image, &heap->arrays, error))
			return false;
		if (!heap->blocks.contradictions || attempt == ATTEMPTS)
			break;
		heap->pause += running_release(heap->image);
		g_usleep(RETRY_US);
	}
	g_array_unref(heap->modules);
	heap->modules = modules_find(heap->image);
	return true;
}

static void read_valid_offsets(struct heap *heap)
{
	const size_t count = (size_t)1 << heap->blocks.bits;
	heap->valid_offsets = heap_reserve(heap, count);
	image_read(heap->image, heap->arrays.valid_offsets, heap->valid_offsets, count);
	heap->has_all_interior = !memchr(heap->valid_offsets, 0, count);
}

/* Returns libgc's structures for the threads, or null if memory ran out. */
static GArray *copy(struct heap *heap)
{
	heap->time = (uint64_t)g_get_monotonic_time() * 1000;
	read_valid_offsets(heap);
	if (!blocks_order_copies(&heap->blocks, heap->copies))
		return NULL;
	static_roots_add(heap);
	libgc_objects_order_copies(heap);
	tracked_order_copies(heap);
	heap_make_copies(heap);
	g_autoptr(GArray) threads = libgc_objects_find_threads(heap);
	static_roots_add_pushed(heap);
	stacks_add(heap, (const void *)threads->data);
	heap_make_copies(heap);
	return copies_lacked_memory(heap->copies) ? NULL : g_steal_pointer(&threads);
}

/* The kernel does not dump memory that was never touched, as a large object's may be. */
static void note_doubts(struct heap *heap)
{
	struct place place;
	FOR_EACH_ITEM (const struct range, range, copies_unread(heap->copies))
		for (uint64_t at = range->start; at < range->end; at += TARGET_PAGE)
			if (!heap->image->is_core ||
			    (blocks_locate(&heap->blocks, at, &place) && place.block->inverse))
				heap->doubts |= WIRE_DOUBT_UNREAD;
	heap->doubts |= (heap->blocks.contradictions ? WIRE_DOUBT_DAMAGED : 0U) |
	                (heap->arrays.copies > 1 ? WIRE_DOUBT_SECOND_LIBGC : 0U);
}

static void mark(struct heap *heap, const GArray *threads)
{
	uint64_t **sets[] = {&heap->free, &heap->live, &heap->libgcs, &heap->unexplained};
	for (size_t i = 0; i < G_N_ELEMENTS(sets); i++)
		*sets[i] = heap_reserve(heap, blocks_set_words(&heap->blocks) * sizeof(uint64_t));
	heap->origins = large_array_new(heap->blocks.slots + 1, sizeof *heap->origins);
	libgc_objects_find(heap, threads);
	marking_from_roots(heap);
	pinned_mark(heap);
	unexplained_mark(heap);
	note_doubts(heap);
}

struct heap *heap_read(struct image *image, bool needs_ledger, bool wants_memory, GError **error)
{
	struct heap *heap = heap_new(image);
	heap->needs_ledger = needs_ledger;
	const bool is_ready = prepare(heap, error) && (image->is_core || stop(heap, error));
	g_autoptr(GArray) threads = is_ready ? copy(heap) : NULL;
	if (!image->is_core)
		heap->pause += running_release(image);
	if (is_ready && !threads)
		lacks_memory(heap, error);
	if (threads && wants_memory)
		heap->has_memory = memory_sample_once(image, heap->modules,
		                                      heap->blocks.heap_ranges, &heap->memory);
	if (threads)
		mark(heap, threads);
	else
		g_clear_pointer(&heap, heap_free);
	return heap;
}
