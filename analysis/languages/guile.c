/* Scheme run by Guile. The runtime reads the types from the objects' headers. */
#include "languages.h"
#include "text/text.h"

#include <inttypes.h>

/* The tags of Guile's values. common/inspect/languages/guile.c has more about them. */
enum {
	SYMBOL = 0x05,
	VARIABLE = 0x07,
	VECTOR = 0x0d,
	STRING = 0x15,
	STRING_BUFFER = 0x27,
	KEYWORD = 0x35,
	FLONUM = 0x217
};
enum {
	CELL_TAG_BITS = 0x7f,
	WIDE_CHARACTERS = 0x400,
	EMPTY_LIST = 0x304,
	MOST_DEPTH = 3,
	MOST_ELEMENTS = 6
};

/* NOLINTBEGIN(misc-no-recursion): bounded by MOST_DEPTH */
static void append_scheme(struct example *example, uint64_t value, int depth);

static struct characters characters_in(const struct example *example, uint64_t buffer,
                                       uint64_t start, uint64_t count)
{
	const bool is_wide = example_word(example, buffer, 0) & WIDE_CHARACTERS;
	return (struct characters){buffer + 2 * sizeof buffer + start * (is_wide ? 4 : 1), count,
	                           is_wide ? ENCODING_UTF32 : ENCODING_LATIN1};
}

static struct characters whole_buffer(const struct example *example, uint64_t buffer)
{
	return characters_in(example, buffer, 0,
	                     example_piece(example, buffer) ? example_word(example, buffer, 1)
	                                                    : UINT64_MAX);
}

/* A string has a buffer, a start and a length. A shared one has another string as its buffer. */
static void append_string(struct example *example, uint64_t string)
{
	uint64_t buffer = example_word(example, string, 1),
	         start = example_word(example, string, 2);
	if ((example_word(example, buffer, 0) & CELL_TAG_BITS) == STRING) {
		start += example_word(example, buffer, 2);
		buffer = example_word(example, buffer, 1);
	}
	example_append_string(
	        example, characters_in(example, buffer, start, example_word(example, string, 3)));
}

static bool is_pair(const struct example *example, uint64_t value)
{
	return value % 8 == 0 && example_word(example, value, 1) &&
	       !(example_word(example, value, 0) & 1);
}

static void append_list(struct example *example, uint64_t list, int depth)
{
	g_string_append_c(example->text, '(');
	for (int count = 0;
	     is_pair(example, list) && count < MOST_ELEMENTS && !example_is_full(example);
	     count++) {
		g_string_append(example->text, count ? " " : "");
		append_scheme(example, example_word(example, list, 0), depth + 1);
		list = example_word(example, list, 1);
	}
	if (list % 8 == 0 && (is_pair(example, list) || !example_piece(example, list))) {
		g_string_append(example->text, " ...");
	} else if (list != EMPTY_LIST) {
		g_string_append(example->text, " . ");
		append_scheme(example, list, depth + 1);
	}
	g_string_append_c(example->text, ')');
}

/* No value is 0, so a zero word is the padding after the last one. */
static void append_elements(struct example *example, const struct piece *piece, uint64_t first,
                            int depth)
{
	const uint64_t end = piece->size / sizeof(uint64_t);
	uint64_t at = first;
	for (; at < MIN(end, first + MOST_ELEMENTS) && example_word(example, piece->address, at) &&
	       !example_is_full(example);
	     at++) {
		g_string_append(example->text, at > first ? " " : "");
		append_scheme(example, example_word(example, piece->address, at), depth + 1);
	}
	g_string_append(example->text,
	                at < end && example_word(example, piece->address, at) ? " ..." : "");
}

/* In Guile 2.2 a structure's second word points to its fields. */
static void append_other(struct example *example, const struct piece *piece, int depth)
{
	const uint64_t address = piece->address;
	g_string_append(example->text, "#<");
	text_append_name(example->text, piece->type ? piece->type : "...");
	if (example_word(example, address, 0) % 8 == 1) {
		g_string_append_c(example->text, ' ');
		append_elements(example, piece,
		                example_word(example, address, 1) == address + 16 ? 2 : 1, depth);
	}
	g_string_append_c(example->text, '>');
}

static void append_cell(struct example *example, const struct piece *piece, int depth)
{
	const uint64_t address = piece->address, header = example_word(example, address, 0),
	               first = example_word(example, address, 1);
	const uint64_t tag = header & CELL_TAG_BITS;
	double real = 0;
	if (tag == STRING) {
		append_string(example, address);
	} else if (tag == STRING_BUFFER) {
		example_append_string(example, whole_buffer(example, address));
	} else if (tag == SYMBOL) {
		example_append_symbol(example, whole_buffer(example, first));
	} else if (header == FLONUM &&
	           example_read(example, address + sizeof header, &real, sizeof real)) {
		example_append_float(example, real, false);
	} else if (depth > MOST_DEPTH) {
		g_string_append(example->text, "...");
	} else if (is_pair(example, address)) {
		append_list(example, address, depth);
	} else if (tag == VECTOR) {
		g_string_append(example->text, "#(");
		append_elements(example, piece, 1, depth);
		g_string_append_c(example->text, ')');
	} else if (tag == KEYWORD || tag == VARIABLE) {
		g_string_append(example->text, tag == KEYWORD ? "#:" : "");
		append_scheme(example, first, depth + 1);
	} else {
		append_other(example, piece, depth);
	}
}

static void append_scheme(struct example *example, uint64_t value, int depth)
{
	enum { FALSE_VALUE = 0x4, TRUE_VALUE = 0x404, CHARACTER = 0x0c };
	const struct piece *piece = example_piece(example, value);
	if (value % 4 == 2)
		g_string_append_printf(example->text, "%" PRId64, (int64_t)value >> 2);
	else if ((value & 0xff) == CHARACTER)
		g_string_append_printf(example->text,
		                       value >> 8 < 0x80 && g_ascii_isgraph(value >> 8) ? "#\\%c"
		                                                                        : "#\\x%x",
		                       (unsigned)(value >> 8));
	else if (value % 8)
		g_string_append(example->text, value == FALSE_VALUE  ? "#f"
		                               : value == TRUE_VALUE ? "#t"
		                               : value == EMPTY_LIST ? "()"
		                                                     : "#<...>");
	else if (piece && piece->address == value && piece->node != NO_NODE)
		append_cell(example, piece, depth);
	else
		example_append_missing(example);
}
/* NOLINTEND(misc-no-recursion) */

#define BUFFER "libguile buffer"

/* An object without a type is one of libguile's plain buffers. */
static bool append_value(struct example *example, const char *type, uint64_t address)
{
	static const char *const untagged[] = {"thread state", "weak-table entry", BUFFER, NULL};
	if (!type || g_strv_contains(untagged, type))
		return false;
	append_scheme(example, address, 0);
	return true;
}

static const char cure_for_growth[] = "If a cache holds it, make-weak-key-hash-table lets unused "
                                      "entries go, unless their values lead to their keys.";

struct language language_guile = {
        .name = "Guile",
        .buffer_type = BUFFER,
        .append_value = append_value,
        .shared_library = "libguile",
        .containers = LAZY_REGEX("^(pair|vector|string|flonum|closure)$"),
        .cures[CURE_UNRETURNED_MEMORY] = "Call (gc) ten times when a burst of work has ended.",
        .cures[CURE_GROWTH] = cure_for_growth,
        .cures[CURE_LARGE_BLOCKS] = "Make one vector or bytevector, and reuse it with vector-fill! "
                                    "or bytevector-fill!.",
        .cures[CURE_SCANNED_DATA] = "Keep the numbers in a bytevector or a uniform vector such as "
                                    "an f64vector, which is not scanned.",
};
