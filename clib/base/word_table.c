/* The table uses linear probing, and is kept at most half full. */
#include "word_table.h"

#include "kernel.h"

static uintptr_t *slot_at(const struct word_table *table, size_t index)
{
	return table->slots + (index & (table->capacity - 1)) * table->entry_words;
}

static uintptr_t *slot_for(const struct word_table *table, uintptr_t key)
{
	size_t index = hash_mix(0, key);
	while (*slot_at(table, index) && *slot_at(table, index) != key)
		index++;
	return slot_at(table, index);
}

static size_t bytes_of(const struct word_table *table, size_t entries)
{
	return entries * table->entry_words * sizeof *table->slots;
}

/*
 * This avoids memcpy(). A sanitizer intercepts that function, and calls malloc, whose hook uses
 * this table, before the interceptor is ready.
 */
static void copy_entry(const struct word_table *table, volatile uintptr_t *to,
                       const uintptr_t *from)
{
	for (size_t i = 0; i < table->entry_words; i++)
		to[i] = from[i];
}

static bool grow(struct word_table *table)
{
	struct word_table larger = *table;
	larger.capacity = table->capacity ? 2 * table->capacity : 1024;
	if (!(larger.slots = kernel_memory(bytes_of(table, larger.capacity))))
		return false;
	for (const uintptr_t *entry = NULL; (entry = word_table_next(table, entry));)
		copy_entry(table, slot_for(&larger, *entry), entry);
	word_table_clear(table);
	*table = larger;
	return true;
}

void *word_table_find(const struct word_table *table, uintptr_t key)
{
	uintptr_t *slot = table->count ? slot_for(table, key) : NULL;
	return slot && *slot ? slot : NULL;
}

void *word_table_add(struct word_table *table, uintptr_t key)
{
	if (2 * table->count >= table->capacity && !grow(table))
		return NULL;
	uintptr_t *slot = slot_for(table, key);
	table->count += !*slot;
	*slot = key;
	return slot;
}

/*
 * Removal leaves a hole. Each later entry moves into the hole if its probe sequence passes there.
 */
void word_table_remove(struct word_table *table, void *entry)
{
	const size_t mask = table->capacity - 1;
	size_t hole = (size_t)((uintptr_t *)entry - table->slots) / table->entry_words;
	for (size_t i = hole + 1; *slot_at(table, i); i++)
		if (((i - hash_mix(0, *slot_at(table, i))) & mask) >= i - hole) {
			copy_entry(table, slot_at(table, hole), slot_at(table, i));
			hole = i;
		}
	*slot_at(table, hole) = 0;
	table->count--;
}

void *word_table_next(const struct word_table *table, const void *entry)
{
	size_t index =
	        entry ? (size_t)((const uintptr_t *)entry - table->slots) / table->entry_words + 1
	              : 0;
	while (index < table->capacity && !*slot_at(table, index))
		index++;
	return index < table->capacity ? slot_at(table, index) : NULL;
}

void word_table_clear(struct word_table *table)
{
	if (table->slots)
		kernel_call(SYS_munmap, table->slots, bytes_of(table, table->capacity));
	*table = (struct word_table){.entry_words = table->entry_words};
}
