/*
 * A hash table whose entries begin with their key, which is a nonzero word. Its memory comes
 * directly from the kernel, bypassing every hook. The library for --hidden-pointers links its own
 * copy of this code.
 */
#ifndef GCLIFE_WORD_TABLE_H
#define GCLIFE_WORD_TABLE_H

#include "runtime.h"

struct word_table {
	size_t entry_words; /* the size of an entry; initialize this, and zero the other fields */
	uintptr_t *slots;
	size_t capacity, count;
};

/* Returns the entry with this key, or null. The pointer is valid until the table next changes. */
void *word_table_find(const struct word_table *table, uintptr_t key);
/* Returns the entry with this key, and adds one if there is none. Returns null without memory. */
void *word_table_add(struct word_table *table, uintptr_t key);
void word_table_remove(struct word_table *table, void *entry);
/* Returns the entry after `entry`, or the first if `entry` is null. Returns null after the last. */
void *word_table_next(const struct word_table *table, const void *entry);
void word_table_clear(struct word_table *table);

#endif
