/*
 * Gives the place of an Expr, which is a node of a parsed Nix expression. Its class is known from
 * its C++ type information, which even a stripped executable has.
 */
#include "nix.h"

enum { WORD = sizeof(uintptr_t), LONGEST_NAME = 48, MOST_SLOTS = 16, MOST_NESTING = 8 };

/* A position in release 2.8. */
struct position {
	uintptr_t file; /* a symbol, which has the text itself unless the text is from a file */
	uint32_t line, origin;
};
enum { ORIGIN_FILE, ORIGIN_STDIN, ORIGIN_STRING, ORIGIN_MASK };

/* What cannot be learnt from the code. A class that has no row here may still have a position. */
static const struct row {
	const char *name;
	size_t position_in_2_8;
	/* The word with the expression whose place is used if this one has none, or 0. */
	long part_in_2_8, part;
} rows[] = {
        {"ExprAssert", 8, 0, 0},        {"ExprAttrs", 16, 0, 0},   {"ExprCall", 40, 1, 1},
        {"ExprConcatStrings", 8, 0, 0}, {"ExprIf", 8, 0, 0},       {"ExprLambda", 8, 0, 0},
        {"ExprLet", 0, 1, 1},           {"ExprList", 0, 1, 1},     {"ExprOpAnd", 8, 0, 0},
        {"ExprOpConcatLists", 8, 0, 0}, {"ExprOpEq", 8, 3, 2},     {"ExprOpHasAttr", 0, 1, 1},
        {"ExprOpImpl", 8, 0, 0},        {"ExprOpNEq", 8, 3, 2},    {"ExprOpNot", 0, 1, 1},
        {"ExprOpOr", 8, 0, 0},          {"ExprOpUpdate", 8, 0, 0}, {"ExprPos", 8, 0, 0},
        {"ExprSelect", 8, 0, 0},        {"ExprVar", 8, 0, 0},      {"ExprWith", 8, 0, 0},
};

static struct row row_for(const char *name)
{
	for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
		if (strcmp(rows[i].name, name) == 0)
			return rows[i];
	return (struct row){0};
}

/* Returns N if a function does nothing but return the four bytes at offset N of its object. */
static size_t offset_returned_by(const struct reader *reader, uintptr_t function)
{
	uint32_t code[3];
	if (!reader->target->read(reader->target, function, code, sizeof code))
		return 0;
#ifdef __aarch64__
	const uint32_t *at = code + (code[0] == 0xd503245f); /* bti c */
	/* ldr w0, [x0, #N]; ret */
	return (at[0] & 0xffc003ff) == 0xb9400000 && at[1] == 0xd65f03c0 ? (at[0] >> 10 & 0xfff) * 4
	                                                                 : 0;
#else
	const uint32_t *at = code + (code[0] == 0xfa1e0ff3); /* endbr64 */
	/* mov N(%rdi), %eax; ret */
	return (*at & 0xff80ffff) == 0xc300478b ? *at >> 16 & 0xff : 0;
#endif
}

/* The virtual function getPos() is the only one of that form, so its code gives the offset. */
static size_t find_position(const struct reader *reader, uintptr_t vtable)
{
	size_t offset = 0;
	for (long slot = NIX_MAYBE_THUNK + 1;
	     !offset && slot < MOST_SLOTS && reader_word(reader, vtable, slot); slot++)
		offset = offset_returned_by(reader, reader_word(reader, vtable, slot));
	return offset;
}

/* The mangled name of nix::ExprCall is N3nix8ExprCallE. */
static const char *class_name(const struct reader *reader, uintptr_t vtable)
{
	static const char start[] = "N3nix";
	char mangled[LONGEST_NAME];
	const uintptr_t text = reader_word(reader, reader_word(reader, vtable, -1), 1);
	if (!target_string(reader->target, text, mangled, sizeof mangled) ||
	    !has_prefix(mangled, start))
		return NULL;
	char *name = mangled + strlen(start);
	size_t length = 0;
	while (*name >= '0' && *name <= '9')
		length = 10 * length + (size_t)(*name++ - '0');
	if (!has_prefix(name, "Expr") || strlen(name) != length + 1)
		return NULL;
	name[length] = '\0';
	return reader->target->intern(reader->target, name);
}

const struct nix_class *nix_class_of(struct reader *reader, uintptr_t vtable)
{
	struct nix_class *class = nix_state(reader)->classes, *const end = class + NIX_CLASSES;
	while (class < end && class->vtable && class->vtable != vtable)
		class ++;
	if (class == end || class->vtable)
		return class == end ? NULL : class;
	const char *name = class_name(reader, vtable);
	if (!name)
		return NULL;
	*class = (struct nix_class){vtable, name,
	                            nix_layout(reader)->has_tables ? find_position(reader, vtable)
	                                                           : row_for(name).position_in_2_8};
	return class;
}

static void read_position(const struct reader *reader, uintptr_t address,
                          struct source_place *place)
{
	struct position position;
	if (!reader->target->read(reader->target, address, &position, sizeof position) ||
	    !position.line)
		return;
	const unsigned origin = position.origin & ORIGIN_MASK;
	place->file = origin == ORIGIN_STDIN ? NIX_STDIN
	              : origin == ORIGIN_STRING
	                      ? NIX_STRING
	                      : reader_string(reader, reader_word(reader, position.file, 0));
	place->line = place->file ? position.line : 0;
	place->is_library = place->file && (has_prefix(place->file, "//builtin/") ||
	                                    has_prefix(place->file, "/__corepkgs__/"));
}

/*
 * The bindings of a `let`, and the sets that `a.b = c` implies, have no position of their own. This
 * returns that of their first binding. The bindings are in a std::map, by symbol.
 */
static uint32_t first_binding(const struct reader *reader, uintptr_t attributes)
{
	enum { PARENT = 1, LEFT, RIGHT, POSITION = 7, MOST_NODES = 1 << 16 };
	uintptr_t words[10], node[POSITION + 1], pending[64];
	uint32_t first = 0;
	if (!reader->target->read(reader->target, attributes, words, sizeof words))
		return 0;
	const uintptr_t map = nix_find_map(reader, attributes, words, sizeof words / WORD);
	size_t count = map && (pending[0] = reader_word(reader, map, PARENT));
	for (size_t seen = 0; count && seen < MOST_NODES && count < sizeof pending / WORD; seen++) {
		if (!reader->target->read(reader->target, pending[--count], node, sizeof node))
			return 0;
		const uint32_t position = (uint32_t)node[POSITION];
		first = position && (!first || position < first) ? position : first;
		for (int side = LEFT; side <= RIGHT; side++)
			if (node[side])
				pending[count++] = node[side];
	}
	return first;
}

static void read_own_place(struct reader *reader, uintptr_t expression,
                           const struct nix_class *class, struct source_place *place)
{
	if (!class->position)
		return;
	if (!nix_layout(reader)->has_tables) {
		read_position(reader, expression + class->position, place);
		return;
	}
	uint32_t index = 0;
	reader->target->read(reader->target, expression + class->position, &index, sizeof index);
	if (!index && strcmp(class->name, "ExprAttrs") == 0)
		index = first_binding(reader, expression);
	nix_place_of_index(reader, index, place);
}

/* A list's word leads to its elements. The word after it is their end, or their number. */
static uintptr_t part_of(const struct reader *reader, uintptr_t expression, const char *class)
{
	const struct row row = row_for(class);
	const long word = nix_layout(reader)->has_tables ? row.part : row.part_in_2_8;
	const uintptr_t part = word ? reader_word(reader, expression, word) : 0;
	if (strcmp(class, "ExprList") != 0)
		return part;
	const uintptr_t end = reader_word(reader, expression, word + 1);
	return end && end != part ? reader_word(reader, part, 0) : 0;
}

bool nix_place_of(struct reader *reader, uintptr_t expression, struct source_place *place)
{
	for (int depth = 0; depth < MOST_NESTING && !place->file; depth++) {
		const struct nix_class *class =
		        nix_class_of(reader, reader_word(reader, expression, 0));
		if (!class)
			return depth > 0;
		read_own_place(reader, expression, class, place);
		expression = part_of(reader, expression, class->name);
	}
	return true;
}

/* The name follows the position. */
const char *nix_function_name(struct reader *reader, uintptr_t lambda)
{
	const struct nix_class *class = nix_class_of(reader, reader_word(reader, lambda, 0));
	if (!class || !class->position || strcmp(class->name, "ExprLambda") != 0)
		return NULL;
	const uintptr_t position = lambda + class->position;
	return nix_symbol_name(
	        reader, nix_layout(reader)->has_tables
	                        ? reader_word(reader, position, 0) >> 32
	                        : reader_word(reader, position + sizeof(struct position), 0));
}
