/*
 * Stores records, and other entries of the same shape, as plain bytes without LTTng.
 *
 * An entry is its name, its numbers, its texts and its bytes. The name and the texts end with a 0.
 * The other parts each follow their count, and all numbers are varints. An event's fields are only
 * ever added at its end, so the entries of older versions stay readable.
 */
#ifndef GCLIFE_STORED_H
#define GCLIFE_STORED_H

#include "format/record.h"

#include <glib.h>

enum { STORED_NUMBERS = 32, STORED_TEXTS = 16 };

struct stored {
	const char *name;
	uint64_t numbers[STORED_NUMBERS]; /* those that the entry lacks are 0 */
	const char *texts[STORED_TEXTS];  /* those that it lacks are empty, or null to write it */
	const uint8_t *bytes;
	size_t length;
};

/* Makes an entry whose numbers are the members of a structure, which must all be uint64_t. */
struct stored stored_of_numbers(const char *name, const void *numbers, size_t size);
void stored_put(GByteArray *out, const struct stored *entry);
void stored_put_record(GByteArray *out, const struct record *record);

/*
 * Reads the entry at `*at`, and moves past it. Returns false at `end` or at a malformed entry. The
 * entry points into the bytes that were read.
 */
bool stored_get(const uint8_t **at, const uint8_t *end, struct stored *entry);
/*
 * Returns false if the entry is no record that this version knows. The record's bytes are copied
 * to `words`, an array of uint64_t, so that they are aligned.
 */
bool stored_as_record(const struct stored *entry, GArray *words, struct record *record);

#endif
