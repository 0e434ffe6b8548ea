/*
 * The pieces of a process's memory that a snapshot carries with --values, and the functions with
 * which languages turn them into text.
 */
#ifndef GCLIFE_MODEL_CONTENTS_H
#define GCLIFE_MODEL_CONTENTS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The first bytes of an object, or a text that lies outside the heap. */
struct piece {
	uint64_t address;
	uint64_t size; /* of the whole object */
	const uint8_t *bytes;
	uint32_t length;  /* of `bytes` */
	uint32_t node;    /* or NO_NODE */
	const char *type; /* null if the object has none */
};

#define NO_NODE UINT32_MAX

/* One example that is being written. Whatever is appended to `text` must be printable UTF-8. */
struct example {
	const GArray *pieces; /* sorted by address */
	GString *text;
	unsigned missing; /* how many parts could not be shown, because the snapshot lacks them */
};

/* Returns the piece of the object around an address, or null. */
const struct piece *example_piece(const struct example *example, uint64_t address);
/* Returns false, and leaves `into` alone, unless the snapshot has all of these bytes. */
bool example_read(const struct example *example, uint64_t address, void *into, size_t size);
/* Returns the word `index` words after an address, or 0 if the snapshot lacks it. */
uint64_t example_word(const struct example *example, uint64_t address, uint64_t index);

/* Whether the text is so long that nothing more is worth adding. */
bool example_is_full(const struct example *example);
/* Appends three dots in place of something that the snapshot lacks. */
void example_append_missing(struct example *example);
void example_append_float(struct example *example, double number, bool is_single);

enum encoding { ENCODING_UTF8, ENCODING_LATIN1, ENCODING_UTF32 };

struct characters {
	uint64_t address;
	uint64_t count; /* of units of the encoding */
	enum encoding encoding;
};

/* Appends the start of a text, with escapes. Three dots follow a text that was cut. */
void example_append_string(struct example *example, struct characters characters);
/* The same without quotes, for a symbol. */
void example_append_symbol(struct example *example, struct characters characters);
/*
 * If the bytes at an address look like text, appends that as a string and returns true. The text
 * ends at a null byte, at the end of its object, or after `most` bytes. It needs `least`
 * characters.
 */
bool example_append_if_text(struct example *example, uint64_t address, uint64_t most,
                            unsigned least);

#endif
