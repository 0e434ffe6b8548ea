/*
 * libgc's private hash table of registered finalizers, and its queue of finalizers that wait to
 * run. Both are lists of the same entries, which are objects in libgc's heap. An address is read
 * only after the host has confirmed that it is such an object, so any word may be tried as a table.
 */
#ifndef GCLIFE_FINALIZER_ENTRIES_H
#define GCLIFE_FINALIZER_ENTRIES_H

#include "target.h"

/* The table's variable is among this many first words of GC_arrays. The queue's follows it. */
enum { FINALIZER_TABLE_WORDS = 256 };

struct finalizer_entry {
	uintptr_t object; /* in the table, all of its bits are inverted */
	uintptr_t next;
	uintptr_t finalizer;
	/* One word is the mark procedure that gives the order. Releases differ in which one. */
	uintptr_t rest[3];
};

/* `entry` has the contents of the entry that lies at `address` in the target. */
typedef void finalizer_visitor(uintptr_t address, const struct finalizer_entry *entry, void *data);

/* Visits at most `most` entries of a list. Returns false if it has not reached the list's end. */
bool finalizer_entries_in_list(const struct target *target, uintptr_t first, size_t most,
                               finalizer_visitor *visit, void *data);
/* Visits the entries in all buckets of a table. Returns false if a bucket is not a sound list. */
bool finalizer_entries_in_table(const struct target *target, uintptr_t table,
                                finalizer_visitor *visit, void *data);

#endif
