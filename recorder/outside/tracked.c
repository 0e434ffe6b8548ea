#include "tracked.h"

#include "format/ring.h"

enum { MOST_THREADS = 1 << 20 };

struct copied_log {
	const uintptr_t *addresses;
	const detail_t *details;
	uint32_t drained, count;
};

static void search_view(G_GNUC_UNUSED uintptr_t address, const uintptr_t *words, size_t count,
                        void *view)
{
	for (size_t i = 0; i + sizeof(struct runtime_view) / HEAP_WORD <= count; i++)
		if (words[i] == RUNTIME_VIEW_MAGIC)
			memcpy(view, words + i, sizeof(struct runtime_view));
}

static void add_used(const struct image *image, struct range range, GArray *used)
{
	const struct mapping *mapping;
	for (uint64_t at = range.start / HEAP_WORD * HEAP_WORD;
	     at < range.end && (mapping = image_mapping(image, at)); at = mapping->range.end)
		image->list_used(image, (struct range){at, MIN(range.end, mapping->range.end)},
		                 used);
}

/* Pages that were never written are skipped, since the view cannot be in them. */
struct runtime_view tracked_read_view(const struct image *image, const GArray *modules)
{
	struct runtime_view view = {0};
	g_autoptr(GArray) data = ranges_new();
	FOR_EACH_ITEM (const struct loaded_module, module, modules)
		for (size_t i = 0;
		     MODULE_IS_NAMED(module, "libgclife.so") && i < MOST_DATA_SEGMENTS; i++)
			add_used(image, module->data[i], data);
	FOR_EACH_ITEM (const struct range, range, data)
		if (!view.magic)
			image_visit(image, *range, sizeof view / HEAP_WORD, search_view, &view);
	return view;
}

void tracked_find_view(struct heap *heap)
{
	heap->tracked.view = tracked_read_view(heap->image, heap->modules);
}

static uint32_t number_at(const struct heap *heap, uintptr_t address)
{
	uint32_t number;
	return image_read(heap->image, address, &number, sizeof number) ? number : 0;
}

bool tracked_is_changing(const struct heap *heap)
{
	const struct runtime_view *view = &heap->tracked.view;
	return view->magic && number_at(heap, view->opening) && number_at(heap, view->lock);
}

/* Returns null unless the whole array is mapped, since the process may be damaged. */
static const void *order_array(struct heap *heap, uintptr_t start, size_t count, size_t size)
{
	const struct mapping *mapping = image_mapping(heap->image, start);
	if (!mapping || start % HEAP_WORD || count > (mapping->range.end - start) / size)
		return NULL;
	return copies_order(heap->copies, (struct range){start, start + count * size});
}

static void order_log(struct heap *heap, uintptr_t log)
{
	struct tracked *tracked = &heap->tracked;
	const struct runtime_view *view = &tracked->view;
	const uintptr_t addresses = log + view->log_addresses;
	const struct copied_log copy = {
	        order_array(heap, addresses, LOG_CAPACITY, HEAP_WORD),
	        order_array(heap,
	                    image_word(heap->image, log + view->log_shared) +
	                            offsetof(struct ring_log, details),
	                    LOG_CAPACITY, sizeof(detail_t)),
	        number_at(heap, log + view->log_drained), number_at(heap, log + view->log_count)};
	ranges_extend(tracked->memory, (struct range){log, addresses + LOG_CAPACITY * HEAP_WORD});
	tracked->latest_birth =
	        MAX(tracked->latest_birth, image_word(heap->image, log + view->log_time));
	if (copy.addresses && copy.details && copy.count <= LOG_CAPACITY)
		g_array_append_val(tracked->logs, copy);
}

static void order_ledger(struct heap *heap)
{
	struct tracked *tracked = &heap->tracked;
	const struct runtime_view *view = &tracked->view;
	const struct image *image = heap->image;
	tracked->count = image_word(image, view->count);
	tracked->old = image_word(image, view->old);
	tracked->stretch_count = image_word(image, view->stretch_count);
	tracked->young_id = image_word(image, view->young_id);
	tracked->entries =
	        order_array(heap, image_word(image, view->entries), tracked->count, HEAP_WORD);
	tracked->details = order_array(heap, image_word(image, view->details), tracked->count,
	                               sizeof(detail_t));
	tracked->low_ids =
	        order_array(heap, image_word(image, view->low_ids), tracked->old, sizeof(uint16_t));
	tracked->stretches = order_array(heap, image_word(image, view->stretches),
	                                 tracked->stretch_count, sizeof(struct stretch));
	if (!tracked->entries || (tracked->old && (!tracked->low_ids || !tracked->stretches)))
		tracked->count = 0;
}

/* The runtime's memory has the addresses of dead objects too, even after a recording has ended. */
void tracked_order_copies(struct heap *heap)
{
	struct tracked *tracked = &heap->tracked;
	const struct runtime_view *view = &tracked->view;
	tracked->logs = g_array_new(FALSE, FALSE, sizeof(struct copied_log));
	tracked->memory = ranges_new();
	if (!view->magic)
		return;
	const uintptr_t entries = image_word(heap->image, view->entries);
	ranges_extend(tracked->memory,
	              (struct range){entries,
	                             entries + image_word(heap->image, view->entries + HEAP_WORD)});
	uintptr_t thread = image_word(heap->image, view->first_thread);
	for (int i = 0; thread && i < MOST_THREADS;
	     i++, thread = image_word(heap->image, thread + view->next_thread))
		if (image_word(heap->image, thread + view->log))
			order_log(heap, image_word(heap->image, thread + view->log));
	tracked->is_recorded = heap->needs_ledger && number_at(heap, view->opening);
	if (tracked->is_recorded)
		order_ledger(heap);
}

static bool locate_live(const struct heap *heap, uintptr_t entry, struct place *place)
{
	return blocks_locate(&heap->blocks, entry & ~(uintptr_t)VIEW_ENTRY_FLAGS, place) &&
	       slots_have(heap->live, place_slot(*place));
}

void tracked_visit(const struct heap *heap, tracked_visitor *visit, void *data)
{
	const struct tracked *tracked = &heap->tracked;
	struct place place;
	if (!tracked->is_recorded)
		return;
	for (size_t i = 0, stretch = 0; i < tracked->count; i++) {
		while (i < tracked->old && stretch + 1 < tracked->stretch_count &&
		       tracked->stretches[stretch].end <= i)
			stretch++;
		if (!(tracked->entries[i] & VIEW_ENTRY_MOVING) &&
		    locate_live(heap, tracked->entries[i], &place))
			visit(place,
			      i < tracked->old
			              ? tracked->stretches[stretch].high_id + tracked->low_ids[i]
			              : tracked->young_id + (i - tracked->old),
			      tracked->details ? tracked->details[i] : 0, data);
	}
	FOR_EACH_ITEM (const struct copied_log, log, tracked->logs)
		for (uint32_t i = log->drained; i < log->count; i++)
			if (locate_live(heap, view_without_change(log->addresses[i]), &place))
				visit(place, 0, log->details[i], data);
}
