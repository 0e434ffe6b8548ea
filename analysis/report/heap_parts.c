#include "heap_parts.h"

#include "format/wire.h"
#include "text/text.h"

enum { MOMENTS_SHOWN = 5 };

const char *const heap_use_names[HEAP_USES] = {"live", "rounding", "garbage",      "pinned_free",
                                               "free", "unmapped", "black_listed", "older"};

/*
 * With parallel marking, libgc's counts of bytes in use may be a little too high, so each figure is
 * capped by the one that contains it.
 */
struct heap_parts heap_parts_of(const struct collection *collection)
{
	const struct collector *state = &collection->collector;
	const uint64_t mapped = collection->heap_size,
	               blocks = mapped - MIN(collection->free_bytes, mapped),
	               used = MIN(state->scanned_bytes + state->atomic_bytes, blocks),
	               live = (uint64_t)CLAMP(collection->live_bytes, 0, (double)used),
	               lost = MIN(state->black_listed_bytes, used - live),
	               free = MIN(state->free_before -
	                                  MIN(state->free_before, state->unmapped_bytes),
	                          mapped - blocks);
	return (struct heap_parts){collection->time,
	                           mapped + state->unmapped_bytes,
	                           {live, used - live - lost, mapped - blocks - free, blocks - used,
	                            free, state->unmapped_bytes, lost}};
}

static const struct process *with_largest_heap(const struct report *report)
{
	const struct process *found = NULL;
	uint64_t largest = 0;
	FOR_EACH (const struct process, process, report->model->processes)
		FOR_EACH_ITEM (const struct collection, collection, process->collections)
			if (collection->heap_size > largest) {
				largest = collection->heap_size;
				found = process;
			}
	return found;
}

/* The child of a fork has its parent's objects. */
static bool has_untracked_objects(const struct process *process)
{
	return process->start_flags & (WIRE_START_LATE | WIRE_START_FORKED);
}

GArray *heap_parts_over_time(const struct report *report)
{
	GArray *all = g_array_new(FALSE, FALSE, sizeof(struct heap_parts));
	const struct process *process = with_largest_heap(report);
	const uint64_t width = report->columns[0].end;
	if (!process || report->model->interests.is_in_focus || !model_is_complete(report->model))
		return all;
	FOR_EACH_ITEM (const struct collection, collection, process->collections) {
		if (!collection->collector.is_known || collection->census || collection->is_partial)
			continue;
		struct heap_parts parts = heap_parts_of(collection),
		                  *last = all->len ? &g_array_index(all, struct heap_parts,
		                                                    all->len - 1)
		                                   : NULL;
		if (has_untracked_objects(process)) {
			parts.bytes[USE_OLDER] = parts.bytes[USE_ROUNDING];
			parts.bytes[USE_ROUNDING] = 0;
		}
		parts.time -= MIN(parts.time, report->start);
		if (last && last->time / width == parts.time / width)
			*last = parts;
		else
			g_array_append_val(all, parts);
	}
	return all;
}

void heap_parts_append(GString *text, const GArray *all)
{
	const unsigned shown = MIN(all->len, MOMENTS_SHOWN);
	if (!shown)
		return;
	g_string_append(text, "\nThe heap at the start of some collections. Pinned free space is "
	                      "in blocks that have survivors.\n");
	const enum heap_use second = g_array_index(all, struct heap_parts, 0).bytes[USE_OLDER]
	                                     ? USE_OLDER
	                                     : USE_ROUNDING;
	struct table table = table_new((const char *const[]){
	        "live", second == USE_OLDER ? "older, or rounding" : "rounding", "garbage",
	        "pinned free", "free", "unmapped", "black-listed", "heap", "at", NULL});
	for (unsigned i = 1; i <= shown; i++) {
		const struct heap_parts *parts =
		        &g_array_index(all, struct heap_parts, i * all->len / shown - 1);
		for (enum heap_use use = 0; use < USE_OLDER; use++)
			table_add(
			        &table,
			        text_bytes((double)parts->bytes[use == USE_ROUNDING ? second : use])
			                .text);
		table_add(&table, text_bytes((double)parts->heap).text);
		table_add(&table, text_time(parts->time).text);
	}
	table_finish(&table, text);
}

json_t *heap_parts_json(const struct report *report)
{
	json_t *array = json_array();
	FOR_EACH_ITEM (const struct heap_parts, parts, report->heap_parts) {
		json_t *object = json_pack("{sI sI}", "at_ns", (json_int_t)parts->time,
		                           "heap_bytes", (json_int_t)parts->heap);
		for (enum heap_use use = 0; use < HEAP_USES; use++)
			json_object_set_new(object, heap_use_names[use],
			                    json_integer((json_int_t)parts->bytes[use]));
		json_array_append_new(array, object);
	}
	return array;
}
