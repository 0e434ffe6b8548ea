#include "live_objects.h"

#include <glib.h>
#include <stdbool.h>

enum { LEAST_CAPACITY = 1024 };

void live_objects_clear(struct live_objects *objects)
{
	g_free(objects->young.words);
	g_free(objects->old.words);
	g_free(objects->old_ids);
	*objects = (struct live_objects){0};
}

/* Makes the capacity enough for `needed`, and not far more. Returns true if it has changed. */
static bool fit(struct object_words *array, size_t needed)
{
	if (needed <= array->capacity && array->capacity <= MAX(8 * needed, LEAST_CAPACITY))
		return false;
	array->capacity = MAX(2 * needed, LEAST_CAPACITY);
	array->words = g_renew(uint64_t, array->words, array->capacity);
	return true;
}

static bool is_mostly_gone(const struct object_words *array)
{
	return array->gone > array->count / 2;
}

static void compact_old(struct live_objects *objects)
{
	struct object_words *old = &objects->old;
	size_t kept = 0;
	for (size_t i = 0; i < old->count; i++) {
		objects->old_ids[kept] = objects->old_ids[i];
		old->words[kept] = old->words[i];
		kept += old->words[i] != 0;
	}
	old->count = kept;
	old->gone = 0;
}

static void promote_young(struct live_objects *objects)
{
	struct object_words *young = &objects->young, *old = &objects->old;
	if (is_mostly_gone(old))
		compact_old(objects);
	if (fit(old, old->count + young->count - young->gone))
		objects->old_ids = g_renew(uint64_t, objects->old_ids, old->capacity);
	for (size_t i = 0; i < young->count && young->gone < young->count; i++) {
		if (!young->words[i])
			continue;
		objects->old_ids[old->count] = objects->first_young_id + i;
		old->words[old->count++] = young->words[i];
	}
	fit(young, young->count);
	objects->first_young_id += young->count;
	young->count = young->gone = 0;
}

void live_objects_tidy(struct live_objects *objects)
{
	if (is_mostly_gone(&objects->young))
		promote_young(objects);
}

uint64_t *live_objects_add(struct live_objects *objects, uint64_t first_id, size_t count)
{
	struct object_words *young = &objects->young;
	if (first_id != live_objects_next_id(objects)) {
		promote_young(objects);
		objects->first_young_id = first_id;
	}
	if (young->count + count > young->capacity)
		live_objects_tidy(objects);
	if (young->count + count > young->capacity)
		fit(young, young->count + count);
	young->count += count;
	return young->words + young->count - count;
}

/* Returns the index of the first old object whose id is not below `id`. */
static size_t old_index(const struct live_objects *objects, uint64_t id)
{
	size_t low = 0;
	for (size_t high = objects->old.count; low < high;) {
		const size_t middle = low + (high - low) / 2;
		if (objects->old_ids[middle] < id)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

uint64_t *live_objects_find(const struct live_objects *objects, uint64_t id)
{
	uint64_t *word = NULL;
	if (id < objects->first_young_id) {
		const size_t index = old_index(objects, id);
		if (index < objects->old.count && objects->old_ids[index] == id)
			word = &objects->old.words[index];
	} else if (id < live_objects_next_id(objects)) {
		word = &objects->young.words[id - objects->first_young_id];
	}
	return word && *word ? word : NULL;
}

static void remove_words(struct object_words *array, size_t index, size_t end,
                         live_objects_taker *take, void *data)
{
	uint64_t *words = array->words;
	while (index < end) {
		const uint64_t word = words[index];
		const size_t first = index;
		while (index < end && words[index] == word)
			words[index++] = 0;
		if (!word)
			continue;
		array->gone += index - first;
		take(data, word, index - first);
	}
}

void live_objects_remove(struct live_objects *objects, uint64_t first_id, uint64_t count,
                         live_objects_taker *take, void *data)
{
	const uint64_t young = objects->first_young_id,
	               end_id = MIN(first_id + count, live_objects_next_id(objects));
	if (first_id < young) {
		const size_t first = old_index(objects, first_id);
		size_t end = first;
		while (end < objects->old.count && objects->old_ids[end] < end_id)
			end++;
		remove_words(&objects->old, first, end, take, data);
	}
	if (end_id > young)
		remove_words(&objects->young, MAX(first_id, young) - young, end_id - young, take,
		             data);
}
