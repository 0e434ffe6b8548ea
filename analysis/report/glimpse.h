/*
 * A glimpse is what `gclife top` keeps of a snapshot from outside: the live objects by type, with
 * their holders. It is a GVariant, so that it can pass from one process to another.
 */
#ifndef GCLIFE_GLIMPSE_H
#define GCLIFE_GLIMPSE_H

#include "heap/holders.h"

/* Why there is no snapshot, or empty; its problems; its pause; its types, the largest first; and
 * the bytes of its struct memory_sample, if it has one. */
#define GLIMPSE_TYPE "(sasta(sstt)ay)"

struct glimpsed_type {
	const char *name, *holders; /* `holders` is ready to print, and may be empty */
	uint64_t objects, bytes;
};

/* These two return a floating reference. */
GVariant *glimpse_of(const struct holders *holders);
GVariant *glimpse_of_failure(const char *message);

/* Returns null unless the snapshot failed. The texts of a glimpse last as long as it does. */
const char *glimpse_failure(GVariant *glimpse);
uint64_t glimpse_pause(GVariant *glimpse);
/* Returns a new array of struct glimpsed_type. */
GArray *glimpse_types(GVariant *glimpse);
bool glimpse_has_problems(GVariant *glimpse);
void glimpse_append_problems(GString *text, GVariant *glimpse);
void glimpse_append_memory(GString *text, GVariant *glimpse);

/*
 * Appends a table of the types, with each type's change since `first`. Rows
 * that do not fit in `most_rows` are summed into one.
 */
void glimpse_append_table(GString *text, GVariant *latest, GVariant *first, unsigned most_rows);

#endif
