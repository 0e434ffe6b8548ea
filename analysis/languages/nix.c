/*
 * The Nix evaluator. The runtime reads the types from the objects themselves. Nix values cannot be
 * changed or reused, so the cures are about building fewer of them.
 */
#include "languages.h"

#include <inttypes.h>

#define EVALUATORS_FAULT "The cause is in the evaluator, so no change to an expression cures it."

/* The types of values that are the same in releases 2.8 and 2.26. Only 2.8 has the number 17. */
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
static void append_nix(struct example *example, uint64_t value, int depth);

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
 * and a position. In 2.26 its name is an index into a table that the snapshot lacks, and the fourth
 * number of the set's header is 0.
 */
static void append_set(struct example *example, uint64_t set, int depth)
{
	uint32_t head[4];
	if (!example_read(example, set, head, sizeof head)) {
		example_append_missing(example);
		return;
	}
	const bool has_names = head[3];
	const uint64_t count = has_names ? head[2]
	                       : head[2] ? head[1]
	                                 : 0,
	               stride = has_names ? 3 : 2;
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
	g_string_append(example->text, at < count ? "... }" : "}");
}

static void append_nix(struct example *example, uint64_t value, int depth)
{
	const uint32_t type = (uint32_t)example_word(example, value, 0);
	const uint64_t first = example_word(example, value, 1);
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
		append_list(example, value + WORD, type == LIST_OF_ONE ? 1 : 2, depth);
	else if (type == LIST)
		append_list(example, example_word(example, value, 2), first, depth);
	else if (type == THUNK || type == APPLICATION || type == LAMBDA)
		g_string_append(example->text, type == LAMBDA ? "<lambda>" : "<thunk>");
	else if (type == FLOAT && example_read(example, value + WORD, &real, sizeof real))
		example_append_float(example, real, false);
	else if (type != STRING || !example_append_if_text(example, first, UINT64_MAX, 0))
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
		return strcmp(type, "string") == 0 &&
		       example_append_if_text(example, address, UINT64_MAX, 0);
	return true;
}

struct language language_nix = {
        .name = "Nix",
        .append_value = append_value,
        .shared_library = "libnix",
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
