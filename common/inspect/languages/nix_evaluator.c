/*
 * Finds the tables of symbols and of positions in Nix's EvalState. Their offsets change with each
 * release, and the executable may have no symbols, so each table is known by its shape and by what
 * it holds.
 */
#include "nix.h"
#include "source_file.h"

enum { WORD = sizeof(uintptr_t) };

/* Both tables lie among this many first words of an EvalState. */
enum { EVALUATOR_WORDS = 64 };

/* The words of a std::map's header, and of each node. A node's key and value follow them. */
enum { MAP_COLOUR, MAP_PARENT, MAP_LEFT, MAP_RIGHT, MAP_COUNT, MAP_KEY = MAP_COUNT };

/* The table of symbols is a count, followed by a std::vector of std::vectors of this capacity. */
enum { CHUNK = 8192, VECTOR_WORDS = 3, LARGEST_SYMBOL = 64 };

/* An element of the table is a std::string, or a string value with or without a length. */
enum symbol_form { SYMBOL_STRING, SYMBOL_COUNTED_VALUE, SYMBOL_VALUE, SYMBOL_FORMS };

static const char first_symbol[] = "<with>";

/* A node of the map of origins. Each parsed text has the positions from its key plus 1 on. */
struct origin_node {
	uintptr_t links[MAP_KEY];
	uint32_t key, padding, offset, more_padding;
	uintptr_t source[2]; /* a std::shared_ptr, to the text itself unless it is a file */
	uintptr_t path[4];
	uint8_t kind;
	size_t size; /* of the text, with two null bytes after it */
};
enum { ORIGIN_STDIN = 1, ORIGIN_STRING, ORIGIN_FILE, ORIGIN_NULL_BYTES = 2 };

const char *nix_string(const struct reader *reader, uintptr_t string)
{
	return reader_name(reader, reader_word(reader, string, 0), reader_word(reader, string, 1),
	                   0);
}

static const char *name_in_element(const struct reader *reader, uintptr_t element, int form)
{
	if (form == SYMBOL_STRING)
		return nix_string(reader, element);
	const uintptr_t text = reader_word(reader, element, 1);
	return form == SYMBOL_VALUE
	               ? reader_string(reader, text)
	               : reader_name(reader, text + WORD, reader_word(reader, text, 0), 0);
}

/* Tests whether the words are the table of symbols, and if so notes the form of its elements. */
static bool is_symbol_table(const struct reader *reader, const uintptr_t *words)
{
	struct nix_state *state = nix_state(reader);
	const uint32_t count = (uint32_t)words[0];
	uintptr_t chunk[VECTOR_WORDS];
	if (!count || words[2] - words[1] != (count - 1) / CHUNK * sizeof chunk + sizeof chunk ||
	    !reader->target->read(reader->target, words[1], chunk, sizeof chunk))
		return false;
	const size_t bytes = (chunk[2] - chunk[0]) / CHUNK;
	for (int form = 0; form < SYMBOL_FORMS && bytes && bytes <= LARGEST_SYMBOL; form++) {
		const char *name = name_in_element(reader, chunk[0], form);
		if (name && strcmp(name, first_symbol) == 0) {
			state->symbol_bytes = bytes;
			state->symbol_form = form;
			return true;
		}
	}
	return false;
}

/* The header's parent is the root, whose parent is the header. */
uintptr_t nix_find_map(const struct reader *reader, uintptr_t address, const uintptr_t *words,
                       size_t count)
{
	for (size_t i = 0; i + MAP_COUNT < count; i++)
		if (!(uint32_t)words[i + MAP_COLOUR] && words[i + MAP_LEFT] &&
		    words[i + MAP_COUNT] &&
		    reader_word(reader, words[i + MAP_PARENT], MAP_PARENT) == address + i * WORD)
			return address + i * WORD;
	return 0;
}

static bool read_origin(const struct reader *reader, uintptr_t address, struct origin_node *node)
{
	return reader->target->read(reader->target, address, node, sizeof *node) &&
	       node->key == node->offset && node->kind <= ORIGIN_FILE && node->size <= UINT32_MAX;
}

/* The map of origins is the first map after the symbols. It is not found while it is empty. */
static bool find_tables(const struct reader *reader, uintptr_t evaluator)
{
	struct nix_state *state = nix_state(reader);
	uintptr_t words[EVALUATOR_WORDS];
	struct origin_node first;
	size_t at = 0;
	if (evaluator % WORD ||
	    !reader->target->read(reader->target, evaluator, words, sizeof words))
		return false;
	while (!is_symbol_table(reader, words + at))
		if (++at + VECTOR_WORDS >= EVALUATOR_WORDS)
			return false;
	const uintptr_t symbols = evaluator + at * WORD;
	if (!reader->target->read(reader->target, symbols, words, sizeof words))
		return false;
	const uintptr_t origins = nix_find_map(reader, symbols, words, EVALUATOR_WORDS);
	state->evaluator = evaluator;
	state->symbols = symbols;
	if (origins && read_origin(reader, reader_word(reader, origins, MAP_LEFT), &first) &&
	    !first.key)
		state->origins = origins;
	return true;
}

static uintptr_t end_of_main_stack(const struct target *target)
{
	struct target_module module;
	for (size_t i = 0; target->module_numbered(target, i, &module); i++) {
		const uintptr_t variable =
		        has_prefix(module_soname(target, &module), "ld-")
		                ? module_symbol(target, &module, "__libc_stack_end").address
		                : 0;
		if (variable)
			return target_word(target, variable, 0);
	}
	return 0;
}

/* The functions that run an evaluation all have the address of the EvalState in their frames. */
static void search_stack(const struct reader *reader)
{
	enum { MOST_BYTES = 256 << 10 };
	static uintptr_t words[64];
	const struct target *target = reader->target;
	const uintptr_t end = end_of_main_stack(target);
	for (uintptr_t at = end - sizeof words;
	     end && end - at < MOST_BYTES && target->read(target, at, words, sizeof words);
	     at -= sizeof words)
		for (size_t i = sizeof words / WORD; i-- > 0;)
			if (end - words[i] > MOST_BYTES && find_tables(reader, words[i]))
				return;
}

/* The tables are proved again in each era, because the evaluator may have been destroyed. */
static const struct nix_state *tables(const struct reader *reader)
{
	struct nix_state *state = nix_state(reader);
	if (state->era != reader_era(reader)) {
		state->era = reader_era(reader);
		state->symbols = state->origins = 0;
		if (!find_tables(reader, state->evaluator))
			search_stack(reader);
	}
	return state;
}

void nix_use_evaluator(struct reader *reader, uintptr_t evaluator)
{
	struct nix_state *state = nix_state(reader);
	if (evaluator != state->evaluator)
		state->era = 0;
	state->evaluator = evaluator;
}

const char *nix_symbol_name(struct reader *reader, uintptr_t symbol)
{
	if (!nix_layout(reader)->has_tables)
		return nix_string(reader, symbol);
	const struct nix_state *state = tables(reader);
	if (!state->symbols || !symbol || symbol > (uint32_t)reader_word(reader, state->symbols, 0))
		return NULL;
	const uintptr_t chunk = reader_word(reader, reader_word(reader, state->symbols, 1),
	                                    (long)((symbol - 1) / CHUNK * VECTOR_WORDS));
	return name_in_element(reader, chunk + (symbol - 1) % CHUNK * state->symbol_bytes,
	                       state->symbol_form);
}

static bool find_origin(const struct reader *reader, uint32_t index, struct origin_node *found)
{
	enum { MOST_DEPTH = 64 };
	const uintptr_t origins = tables(reader)->origins;
	uintptr_t next = origins ? reader_word(reader, origins, MAP_PARENT) : 0;
	for (int depth = 0; next && depth < MOST_DEPTH && read_origin(reader, next, found);
	     depth++) {
		if (index >= found->key && index - found->key < found->size)
			return true;
		next = found->links[index < found->key ? MAP_LEFT : MAP_RIGHT];
	}
	return false;
}

/* Nix's own files are in its executable, and have paths such as /derivation-internal.nix. */
static void place_in_file(struct reader *reader, const struct origin_node *origin, size_t offset,
                          struct source_place *place)
{
	const char *path = origin->path[1] ? reader_string(reader, origin->path[0]) : NULL;
	if (!path || strlen(path) != origin->path[1])
		return;
	const size_t size = source_file_size(reader, path);
	place->file = path;
	place->is_library = size == TARGET_NO_FILE && !memchr(path + 1, '/', strlen(path + 1));
	if (size == origin->size - ORIGIN_NULL_BYTES)
		place->line = source_file_line(reader, path, size, offset);
}

void nix_place_of_index(struct reader *reader, uint32_t position, struct source_place *place)
{
	struct origin_node origin;
	if (!position || !find_origin(reader, position - 1, &origin))
		return;
	const size_t offset = position - 1 - origin.key;
	if (origin.kind == ORIGIN_FILE) {
		place_in_file(reader, &origin, offset, place);
	} else if (origin.kind) {
		place->file = origin.kind == ORIGIN_STDIN ? NIX_STDIN : NIX_STRING;
		if (offset <= reader_word(reader, origin.source[0], 1))
			place->line = source_text_line(
			        reader, reader_word(reader, origin.source[0], 0), offset);
	}
}
