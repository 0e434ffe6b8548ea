/*
 * Finds the name of a compiled Lisp function from an address in its code, without any symbols.
 *
 * The C that ECL writes for a file has a static variable that points to the file's code block. The
 * block has the file's constants, and a table with the entry of each function and the index of its
 * name among those constants.
 */
#include "ecl.h"

#include <elf.h>

struct code_block {
	uint8_t type;
	uintptr_t handle, initializer, constants;
	int32_t constant_count;
	uintptr_t unused[6];
	size_t function_count;
	uintptr_t functions, source;
};

/* A row of the table. The indexes are fixnums. */
struct function {
	uintptr_t header, own_index, name_index, entry, unused[3];
};

enum { MOST_FUNCTIONS = 1 << 20, MOST_VARIABLE_BYTES = 16 << 20, WORD = sizeof(uintptr_t) };

static bool read_block(const struct reader *reader, uintptr_t address, struct code_block *block)
{
	return address % (2 * (size_t)WORD) == 0 &&
	       reader->target->read(reader->target, address, block, sizeof *block) &&
	       block->type == ECL_CODE_BLOCK && block->function_count < MOST_FUNCTIONS &&
	       block->constant_count >= 0;
}

static bool read_function(const struct reader *reader, const struct code_block *block, size_t index,
                          struct function *function)
{
	return index < block->function_count &&
	       reader->target->read(reader->target, block->functions + index * sizeof *function,
	                            function, sizeof *function) &&
	       (function->name_index & ECL_TAG_MASK) == ECL_TAG_FIXNUM;
}

const char *ecl_source_of_block(const struct reader *reader, uintptr_t block)
{
	struct code_block contents;
	return read_block(reader, block, &contents) ? ecl_file_name(reader, contents.source) : NULL;
}

/* A variable's entry is replaced if its library was unloaded and another took its addresses. */
static void consider(const struct reader *reader, const struct target_module *module,
                     uintptr_t variable, uintptr_t address)
{
	struct ecl_state *state = ecl_state(reader);
	struct ecl_block *known = state->blocks, *const end = known + state->block_count;
	struct target_module home;
	struct code_block block;
	struct function function;
	while (known < end && known->variable != variable)
		known++;
	if ((known < end ? known->address == address : state->block_count == ECL_MOST_BLOCKS) ||
	    !read_block(reader, address, &block) ||
	    !reader->target->module_at(reader->target, block.initializer, &home) ||
	    home.dynamic != module->dynamic)
		return;
	*known = (struct ecl_block){variable, address, UINTPTR_MAX, 0, block.initializer};
	for (size_t i = 0; read_function(reader, &block, i, &function); i++) {
		known->first = function.entry < known->first ? function.entry : known->first;
		known->last = function.entry > known->last ? function.entry : known->last;
	}
	state->block_count += known == end;
}

/* The variables start as zero, so they lie in the part of a segment that is not in the file. */
static void find_blocks(const struct reader *reader, const struct target_module *module)
{
	const Elf64_Phdr *segments = (const Elf64_Phdr *)module->segments;
	for (size_t i = 0; i < module->segment_count; i++) {
		const uintptr_t base = module->bias + segments[i].p_vaddr,
		                start = (base + segments[i].p_filesz + WORD - 1) / WORD * WORD,
		                end = base + segments[i].p_memsz;
		uintptr_t words[64];
		for (uintptr_t at = start; segments[i].p_type == PT_LOAD && at + WORD <= end &&
		                           at - start < MOST_VARIABLE_BYTES;
		     at += sizeof words) {
			const size_t size = end - at < sizeof words ? end - at : sizeof words;
			if (!reader->target->read(reader->target, at, words, size))
				continue;
			for (size_t word = 0; word < size / WORD; word++)
				if (words[word] >= TARGET_PAGE &&
				    words[word] % (2 * (size_t)WORD) == 0)
					consider(reader, module, at + word * WORD, words[word]);
		}
	}
}

static bool read_known(const struct reader *reader, const struct ecl_block *known,
                       struct code_block *block)
{
	return reader_word(reader, known->variable, 0) == known->address &&
	       read_block(reader, known->address, block);
}

static const char *name_in_tables(const struct reader *reader, uintptr_t entry,
                                  struct code_block *block)
{
	const struct ecl_state *state = ecl_state(reader);
	struct function function;
	for (const struct ecl_block *known = state->blocks;
	     known < state->blocks + state->block_count; known++) {
		if (entry < known->first || entry > known->last ||
		    !read_known(reader, known, block))
			continue;
		for (size_t i = 0; read_function(reader, block, i, &function); i++)
			if (function.entry == entry)
				return ecl_function_name(
				        reader, reader_word(reader, block->constants,
				                            (long)(function.name_index >> 2)));
	}
	return NULL;
}

/*
 * A DEFUN within a LET makes a closure, which is in no table. But its symbol is among the constants
 * of its file, whose initializer is the first one after it in the code.
 */
static const char *name_of_closure(const struct reader *reader, uintptr_t entry,
                                   struct code_block *block)
{
	const struct ecl_state *state = ecl_state(reader);
	const struct ecl_block *next = NULL;
	for (const struct ecl_block *known = state->blocks;
	     known < state->blocks + state->block_count; known++)
		if (known->initializer > entry && (!next || known->initializer < next->initializer))
			next = known;
	if (!next || !read_known(reader, next, block))
		return NULL;
	for (long i = 0; i < block->constant_count; i++) {
		const uintptr_t symbol = reader_word(reader, block->constants, i),
		                function =
		                        ecl_type_at(reader, symbol) == ECL_SYMBOL
		                                ? reader_word(reader, symbol, ECL_SYMBOL_FUNCTION)
		                                : ECL_NIL;
		if (ecl_type_at(reader, function) == ECL_COMPILED_CLOSURE &&
		    reader_word(reader, function, ECL_FUNCTION_ENTRY) == entry)
			return ecl_symbol_name(reader, symbol);
	}
	return NULL;
}

/* ECL's own modules, such as its compiler and ASDF, are built from these logical hosts. */
static bool is_of_ecl(const char *source)
{
	return has_prefix(source, "SRC:") || has_prefix(source, "EXT:") ||
	       has_prefix(source, "BUILD:");
}

void ecl_place_of_code(struct reader *reader, uintptr_t code, struct source_place *place)
{
	const struct target *target = reader->target;
	struct target_module module;
	struct code_block block;
	if (!target->module_at(target, code, &module) ||
	    !module_needs(target, &module, "libecl.so"))
		return;
	const uintptr_t entry = module_function_start(target, &module, code);
	const char *name = name_in_tables(reader, entry, &block);
	if (!name) {
		find_blocks(reader, &module);
		name = name_in_tables(reader, entry, &block);
	}
	if (!name && !(name = name_of_closure(reader, entry, &block)))
		return;
	place->function = name;
	place->file = ecl_file_name(reader, block.source);
	place->is_library = place->file && is_of_ecl(place->file);
}
