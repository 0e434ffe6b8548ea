/*
 * The Nix evaluator. The runtime reads the types from the objects themselves. Nix values cannot be
 * changed or reused, so the cures are about building fewer of them.
 */
#include "languages.h"

#include <inttypes.h>

#define EVALUATORS_FAULT "The cause is in the evaluator, so no change to an expression cures it."

/* The types of values before release 2.30. Only 2.8 has the number 17. */
enum {
	INTEGER = 1,
	BOOLEAN,
	STRING,
	PATH,
	NULL_VALUE,
	SET,
	LIST_OF_ONE,
	LIST_OF_TWO,
	LIST,
	THUNK,
	APPLICATION,
	LAMBDA,
	FLOAT = 17
};
enum { MOST_DEPTH = 2, MOST_ELEMENTS = 6, WORD = sizeof(uint64_t) };

/* NOLINTBEGIN(misc-no-recursion): bounded by MOST_DEPTH */
static void append_nix(struct example *example, uint64_t address, int depth);

static void append_list(struct example *example, uint64_t elements, uint64_t count, int depth)
{
	uint64_t at = 0;
	g_string_append(example->text, "[ ");
	for (; at < MIN(count, MOST_ELEMENTS) && example_word(example, elements, at) &&
	       depth <= MOST_DEPTH && !example_is_full(example);
	     at++) {
		append_nix(example, example_word(example, elements, at), depth + 1);
		g_string_append_c(example->text, ' ');
	}
	g_string_append(example->text, at < count && !g_str_has_suffix(example->text->str, "... ")
	                                       ? "... ]"
	                                       : "]");
}

/*
 * In release 2.8 an attribute has the address of its name, which is a std::string, then its value
 * and a position. In later releases its name is an index into a table that the snapshot lacks.
 * common/inspect/languages/nix_objects.c describes the three headers that a set may have.
 */
static void append_set(struct example *example, uint64_t set, int depth)
{
	uint32_t head[4];
	if (!example_read(example, set, head, sizeof head)) {
		example_append_missing(example);
		return;
	}
	const bool has_names = head[3] && head[2] <= head[3] && head[1] > head[2],
	           is_layer = head[3] && !has_names;
	const uint64_t count = has_names ? head[2]
	                       : head[2] ? head[1]
	                                 : 0,
	               stride = has_names ? 3 : 2;
	set += is_layer ? WORD : 0;
	uint64_t at = 0;
	g_string_append(example->text, "{ ");
	for (; at < MIN(count, MOST_ELEMENTS) && depth <= MOST_DEPTH && !example_is_full(example);
	     at++) {
		const uint64_t name = has_names ? example_word(example, set, 2 + at * stride) : 0;
		if (example_word(example, name, 1))
			example_append_symbol(example,
			                      (struct characters){example_word(example, name, 0),
			                                          example_word(example, name, 1),
			                                          ENCODING_UTF8});
		else
			g_string_append(example->text, "...");
		g_string_append(example->text, " = ");
		append_nix(example, example_word(example, set, 3 + at * stride), depth + 1);
		g_string_append(example->text, "; ");
	}
	g_string_append(example->text, at < count || (is_layer && head[3] > 1) ? "... }" : "}");
}

/* A value's type, as in the enumeration above, and the two words that follow it. */
struct value {
	uint32_t type;
	uint64_t first, second;
};

/* From release 2.30 on a value has only two words, and its type is in their low bits. */
static struct value read_value(const struct example *example, uint64_t address)
{
	enum { ONE_WORD = 1, TAGGED_LIST, TAGGED_STRING, PAIR = 5, TAG_MASK = 7 };
	static const uint32_t of_one_word[] = {0, INTEGER, BOOLEAN, NULL_VALUE, FLOAT,
	                                       0, 0,       0,       SET},
	                      of_pair[TAG_MASK + 1] = {LIST_OF_TWO, LAMBDA, APPLICATION, THUNK,
	                                               LAMBDA};
	const struct piece *piece = example_piece(example, address);
	const uint64_t first = example_word(example, address, 0),
	               second = example_word(example, address, 1), tag = first & TAG_MASK;
	if (!piece || piece->size != 2 * (uint64_t)WORD)
		return (struct value){(uint32_t)first, second, example_word(example, address, 2)};
	if (tag == ONE_WORD && first >> 3 < G_N_ELEMENTS(of_one_word))
		return (struct value){of_one_word[first >> 3], second, 0};
	if (tag == TAGGED_LIST)
		return (struct value){LIST, second, first - tag};
	if (tag == PAIR)
		return (struct value){second ? of_pair[second & TAG_MASK] : LIST_OF_ONE,
		                      first - tag, second};
	return (struct value){tag == TAGGED_STRING ? STRING : 0, second, 0};
}

/* In the latest releases, a string begins with its length. */
static bool append_string(struct example *example, uint64_t string)
{
	const struct piece *piece = example_piece(example, string);
	const uint64_t length = example_word(example, string, 0);
	const bool has_length = piece && piece->size > WORD && length &&
	                        length < piece->size - WORD &&
	                        piece->size - length <= 3 * (uint64_t)WORD + length / 2;
	return example_append_if_text(example, string + (has_length ? WORD : 0), UINT64_MAX, 0);
}

static void append_short_list(struct example *example, struct value list, int depth)
{
	g_string_append(example->text, depth <= MOST_DEPTH ? "[ " : "[ ... ");
	for (int i = 0; i <= (list.type == LIST_OF_TWO) && depth <= MOST_DEPTH; i++) {
		append_nix(example, i ? list.second : list.first, depth + 1);
		g_string_append_c(example->text, ' ');
	}
	g_string_append_c(example->text, ']');
}

static void append_nix(struct example *example, uint64_t address, int depth)
{
	const struct value value = read_value(example, address);
	const uint32_t type = value.type;
	const uint64_t first = value.first;
	double real = 0;
	if (type == INTEGER)
		g_string_append_printf(example->text, "%" PRId64, (int64_t)first);
	else if (type == BOOLEAN || type == NULL_VALUE)
		g_string_append(example->text, type == NULL_VALUE ? "null"
		                               : (uint8_t)first   ? "true"
		                                                  : "false");
	else if (type == SET)
		append_set(example, first, depth);
	else if (type == LIST_OF_ONE || type == LIST_OF_TWO)
		append_short_list(example, value, depth);
	else if (type == LIST)
		append_list(example, value.second, first, depth);
	else if (type == THUNK || type == APPLICATION || type == LAMBDA)
		g_string_append(example->text, type == LAMBDA ? "<lambda>" : "<thunk>");
	else if (type == FLOAT && example_read(example, address + WORD, &real, sizeof real))
		example_append_float(example, real, false);
	else if (type != STRING || !append_string(example, first))
		example_append_missing(example);
}
/* NOLINTEND(misc-no-recursion) */

/* An environment has its parent and then its values. In release 2.8, one small word lies between.
 */
static void append_environment(struct example *example, const struct piece *piece)
{
	const uint64_t first = example_word(example, piece->address, 1) >> 16 ? 1 : 2;
	uint64_t count = MAX(piece->size / WORD, first) - first;
	while (count && (first + count) * WORD <= piece->length &&
	       !example_word(example, piece->address, first + count - 1))
		count--;
	append_list(example, piece->address + first * WORD, count, 0);
}

static bool append_value(struct example *example, const char *type, uint64_t address)
{
	const struct piece *piece = example_piece(example, address);
	if (!type || !piece)
		return false;
	if (strcmp(type, "value") == 0)
		append_nix(example, address, 0);
	else if (strcmp(type, "attribute set") == 0)
		append_set(example, address, 0);
	else if (strcmp(type, "list") == 0)
		append_list(example, address, piece->size / WORD, 0);
	else if (strcmp(type, "environment") == 0)
		append_environment(example, piece);
	else
		return strcmp(type, "string") == 0 && append_string(example, address);
	return true;
}

struct language language_nix = {
        .name = "Nix",
        .append_value = append_value,
        .shared_library = "libnix",
        .executable_text = "NIX_SHOW_STATS",
        .containers = LAZY_REGEX("^(value|list|environment|string)$"),
        .is_lazy = true,
        .cures[CURE_GROWTH] =
                "If unevaluated thunks hold it, force them with builtins.foldl' or builtins.seq.",
        .cures[CURE_CHURN] =
                ("To save collections, bind a repeated expression with let, so that it "
                 "is evaluated once."),
        .cures[CURE_LARGE_BLOCKS] =
                ("Each ++ or // copies its operands, so build a large list or set at once, with "
                 "builtins.concatLists or builtins.listToAttrs."),
        .cures[CURE_FRAGMENTATION] = EVALUATORS_FAULT,
        .cures[CURE_SCANNED_DATA] = EVALUATORS_FAULT,
        .cures[CURE_NUMBER_IN_VARIABLE] = EVALUATORS_FAULT,
        .cures[CURE_NUMBER_IN_DATA] = EVALUATORS_FAULT,
        .cures[CURE_NUMBER_IN_FIELD] = EVALUATORS_FAULT,
};
