/* Common Lisp run by ECL. The runtime reads the types from the objects' headers. */
#include "languages.h"
#include "text/text.h"

#include <inttypes.h>

/* The tags, types and offsets of ECL's objects. common/inspect/languages/ecl.c has more about them.
 */
enum { TAG_LIST = 1, TAG_CHARACTER, TAG_FIXNUM, NIL = TAG_LIST };
enum {
	SINGLE_FLOAT = 6,
	DOUBLE_FLOAT,
	SYMBOL = 13,
	VECTOR = 17,
	STRING,
	BASE_STRING,
	INSTANCE = 30
};
enum {
	FIRST_SYMBOL_NAME = 4,
	LAST_SYMBOL_NAME = 7,
	VECTOR_LENGTH = 3,
	VECTOR_DATA,
	INSTANCE_LENGTH = 1,
	INSTANCE_SLOTS = 5
};
enum { MOST_DEPTH = 3, MOST_ELEMENTS = 6 };

/* NOLINTBEGIN(misc-no-recursion): bounded by MOST_DEPTH */
static void append_lisp(struct example *example, uint64_t value, int depth);

static unsigned type_at(const struct example *example, uint64_t object)
{
	const struct piece *piece = example_piece(example, object);
	return piece && piece->address == object && piece->node != NO_NODE
	               ? (uint8_t)example_word(example, object, 0)
	               : 0;
}

static struct characters characters_of(const struct example *example, uint64_t string)
{
	return (struct characters){example_word(example, string, VECTOR_DATA),
	                           example_word(example, string, VECTOR_LENGTH),
	                           type_at(example, string) == STRING ? ENCODING_UTF32
	                                                              : ENCODING_LATIN1};
}

/* The name's offset depends on the build. It is the first string after the symbol's value. */
static void append_symbol(struct example *example, uint64_t symbol)
{
	for (uint64_t i = FIRST_SYMBOL_NAME; i <= LAST_SYMBOL_NAME; i++) {
		const uint64_t name = example_word(example, symbol, i);
		if (type_at(example, name) == STRING || type_at(example, name) == BASE_STRING) {
			example_append_symbol(example, characters_of(example, name));
			return;
		}
	}
	example_append_missing(example);
}

static bool is_cons(const struct example *example, uint64_t value)
{
	return value % 4 == TAG_LIST && example_word(example, value - TAG_LIST, 1);
}

static void append_list(struct example *example, uint64_t list, int depth)
{
	g_string_append_c(example->text, '(');
	for (int count = 0;
	     is_cons(example, list) && count < MOST_ELEMENTS && !example_is_full(example);
	     count++) {
		g_string_append(example->text, count ? " " : "");
		append_lisp(example, example_word(example, list - TAG_LIST, 0), depth + 1);
		list = example_word(example, list - TAG_LIST, 1);
	}
	if (list % 4 != TAG_LIST) {
		g_string_append(example->text, " . ");
		append_lisp(example, list, depth + 1);
	}
	g_string_append(example->text, list % 4 == TAG_LIST && list != NIL ? " ...)" : ")");
}

static void append_elements(struct example *example, uint64_t data, uint64_t count, int depth)
{
	uint64_t at = 0;
	for (; at < MIN(count, MOST_ELEMENTS) && example_word(example, data, at) &&
	       !example_is_full(example);
	     at++) {
		g_string_append(example->text, at ? " " : "");
		append_lisp(example, example_word(example, data, at), depth + 1);
	}
	g_string_append(example->text, at == count ? "" : at ? " ..." : "...");
	example->missing += count && !at;
}

/* The third byte of a vector's header is 0 if its elements may be any objects. */
static void append_compound(struct example *example, uint64_t object, int depth)
{
	const char *type = example_piece(example, object)->type;
	const bool is_vector = type_at(example, object) == VECTOR &&
	                       !(uint8_t)(example_word(example, object, 0) >> 16);
	g_string_append(example->text, is_vector ? "#(" : "#<");
	if (is_vector)
		append_elements(example, example_word(example, object, VECTOR_DATA),
		                example_word(example, object, VECTOR_LENGTH), depth);
	else
		text_append_name(example->text, type ? type : "...");
	if (type_at(example, object) == INSTANCE) {
		g_string_append_c(example->text, ' ');
		append_elements(example, example_word(example, object, INSTANCE_SLOTS),
		                example_word(example, object, INSTANCE_LENGTH), depth);
	}
	g_string_append_c(example->text, is_vector ? ')' : '>');
}

static void append_lisp(struct example *example, uint64_t value, int depth)
{
	const unsigned type = value % 4 ? 0 : type_at(example, value);
	float single = 0;
	double real = 0;
	if (value % 4 == TAG_FIXNUM)
		g_string_append_printf(example->text, "%" PRId64, (int64_t)value >> 2);
	else if (value % 4 == TAG_CHARACTER)
		g_string_append_printf(
		        example->text,
		        value >> 2 < 0x80 && g_ascii_isgraph(value >> 2) ? "#\\%c" : "#\\U%04X",
		        (unsigned)(value >> 2));
	else if (value == NIL)
		g_string_append(example->text, "NIL");
	else if (type == STRING || type == BASE_STRING)
		example_append_string(example, characters_of(example, value));
	else if (type == SYMBOL)
		append_symbol(example, value);
	else if (type == SINGLE_FLOAT &&
	         example_read(example, value + sizeof single, &single, sizeof single))
		example_append_float(example, (double)single, true);
	else if (type == DOUBLE_FLOAT &&
	         example_read(example, value + sizeof real, &real, sizeof real))
		example_append_float(example, real, false);
	else if (depth > MOST_DEPTH)
		g_string_append(example->text, "...");
	else if (is_cons(example, value))
		append_list(example, value, depth);
	else if (type)
		append_compound(example, value, depth);
	else
		example_append_missing(example);
}
/* NOLINTEND(misc-no-recursion) */

/* Returns the number of printable characters of four bytes that fill a piece, or 0 if it has
 * others. */
static uint64_t count_wide_characters(const struct example *example, const struct piece *piece)
{
	uint64_t count = 0;
	for (gunichar next;
	     example_read(example, piece->address + count * sizeof next, &next, sizeof next) &&
	     next;
	     count++)
		if (next > 0xffff || !(g_unichar_isprint(next) || next == '\n'))
			return 0;
	return (count + 1) * sizeof(gunichar) > piece->length && piece->length < piece->size
	               ? UINT64_MAX
	               : count;
}

/* Whether the first words of a piece are Lisp values, and one of them leads to a typed object. */
static bool has_values(const struct example *example, const struct piece *piece)
{
	bool has_object = false;
	for (uint64_t i = 0; i < MIN(piece->length / sizeof i, MOST_ELEMENTS); i++) {
		const uint64_t word = example_word(example, piece->address, i);
		const struct piece *target = example_piece(example, word);
		if (!word || (target && !target->type))
			return false;
		has_object |= target != NULL;
	}
	return has_object;
}

/* The characters of a string, and the slots of an instance, lie in an object that has no type. */
static bool append_value(struct example *example, const char *type, uint64_t address)
{
	const struct piece *piece = example_piece(example, address);
	if (type) {
		append_lisp(example, address + (strcmp(type, "CONS") == 0 ? TAG_LIST : 0), 0);
	} else if (count_wide_characters(example, piece) > 1) {
		example_append_string(
		        example, (struct characters){address, count_wide_characters(example, piece),
		                                     ENCODING_UTF32});
	} else if (has_values(example, piece)) {
		g_string_append(example->text, "#(");
		append_elements(example, address, piece->size / sizeof address, 0);
		g_string_append_c(example->text, ')');
	} else {
		return false;
	}
	return true;
}

struct language language_ecl = {
        .name = "ECL",
        .append_value = append_value,
        .shared_library = "libecl",
        .containers = LAZY_REGEX("^(CONS|VECTOR|(BASE-)?STRING|\\w+-FLOAT)$"),
        .cures[CURE_FINALIZED_DESCRIPTORS] = "Call close, or open it with with-open-file.",
        .cures[CURE_UNRETURNED_MEMORY] =
                "Call (ext:gc t) ten times when a burst of work has ended.",
        .cures[CURE_GROWTH] =
                "If a cache holds it, make-hash-table with :weakness :key lets unused entries go.",
        .cures[CURE_LARGE_BLOCKS] = "Make one array with a :fill-pointer, and reuse it.",
        .cures[CURE_SCANNED_DATA] =
                "Keep the numbers in an array with a numeric :element-type, which is not scanned.",
};
