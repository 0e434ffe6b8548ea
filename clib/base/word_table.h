/*
 * A hash table whose entries begin with their key, which is a word other than 0. Its memory comes
 * straight from the kernel, past every hook. The library for --hidden-pointers has a copy of this
 * code.
 */
#ifndef GCLIFE_WORD_TABLE_H
#define GCLIFE_WORD_TABLE_H

#include "runtime.h"

struct word_table {
	size_t entry_words; /* set this, and leave the rest zero */
	uintptr_t *slots;
	size_t capacity, count;
};

/* Returns the entry with this key, or null. A pointer to an entry lasts until the next change. */
void *word_table_find(const struct word_table *table, uintptr_t key);
/* The same, but it adds an entry if there is none. Null without memory. */
void *word_table_add(struct word_table *table, uintptr_t key);
void word_table_remove(struct word_table *table, void *entry);
/* Returns the entry after this one, the first for null, or null after the last. */
void *word_table_next(const struct word_table *table, const void *entry);
void word_table_clear(struct word_table *table);

#endif
