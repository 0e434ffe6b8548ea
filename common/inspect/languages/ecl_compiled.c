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

/* The table must have been found to lie in a loaded module. */
static const struct function *functions_of(const struct code_block *block)
{
	return (const struct function *)block->functions;
}

static bool is_in_module(const struct target *target, const struct target_module *module,
                         uintptr_t address)
{
	struct target_module home;
	return target->module_at(target, address, &home) && home.dynamic == module->dynamic;
}

static bool is_block_of(const struct target *target, const struct target_module *module,
                        const struct code_block *block)
{
	const size_t size = block->function_count * sizeof(struct function);
	return is_in_module(target, module, block->initializer) &&
	       (!size || (is_in_module(target, module, block->functions) &&
	                  is_in_module(target, module, block->functions + size - 1)));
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
	struct code_block block;
	while (known < end && known->variable != variable)
		known++;
	if ((known < end ? known->address == address : state->block_count == ECL_MOST_BLOCKS) ||
	    !read_block(reader, address, &block) || !is_block_of(reader->target, module, &block))
		return;
	*known = (struct ecl_block){variable, address, UINTPTR_MAX, 0, block.initializer};
	for (size_t i = 0; i < block.function_count; i++) {
		const uintptr_t entry = functions_of(&block)[i].entry;
		known->first = entry < known->first ? entry : known->first;
		known->last = entry > known->last ? entry : known->last;
	}
	state->block_count += known == end;
}

/* Calls consider() if `is_wanted` is set. Returns a hash of the words that may be pointers. */
static uint64_t scan_variables(const struct reader *reader, const struct target_module *module,
                               struct module_range range, bool is_wanted)
{
	static uintptr_t words[TARGET_PAGE / WORD];
	uint64_t hash = range.start;
	for (size_t at = 0; at < range.size && at < MOST_VARIABLE_BYTES; at += sizeof words) {
		const size_t size = range.size - at < sizeof words ? range.size - at : sizeof words;
		if (!reader->target->read(reader->target, range.start + at, words, size))
			continue;
		for (size_t i = 0; i < size / WORD; i++) {
			if (words[i] < TARGET_PAGE || words[i] % (2 * (size_t)WORD))
				continue;
			hash = (hash + words[i]) * 0x9e3779b97f4a7c15;
			if (is_wanted)
				consider(reader, module, range.start + at + i * WORD, words[i]);
		}
	}
	return hash;
}

/* The variables start as zero, so they lie in the part of a segment that is not in the file. */
static void find_blocks(const struct reader *reader, const struct target_module *module)
{
	struct ecl_state *state = ecl_state(reader);
	const Elf64_Phdr *segments = (const Elf64_Phdr *)module->segments;
	for (size_t i = 0; i < module->segment_count; i++) {
		const uintptr_t base = module->bias + segments[i].p_vaddr,
		                start = (base + segments[i].p_filesz + WORD - 1) / WORD * WORD,
		                end = base + segments[i].p_memsz;
		const struct module_range range = {start, end - start};
		if (segments[i].p_type == PT_LOAD && start < end &&
		    scan_variables(reader, module, range, false) != state->last_scan)
			state->last_scan = scan_variables(reader, module, range, true);
	}
}

static bool read_known(const struct reader *reader, const struct ecl_block *known,
                       struct code_block *block)
{
	return reader_word(reader, known->variable, 0) == known->address &&
	       read_block(reader, known->address, block);
}

/* This and the next function give the function's code block as the name's number. */
static struct found_name name_in_tables(const struct reader *reader,
                                        const struct target_module *module, uintptr_t entry)
{
	const struct ecl_state *state = ecl_state(reader);
	struct code_block block;
	for (const struct ecl_block *known = state->blocks;
	     known < state->blocks + state->block_count; known++) {
		if (entry < known->first || entry > known->last ||
		    !read_known(reader, known, &block) ||
		    !is_block_of(reader->target, module, &block))
			continue;
		for (size_t i = 0; i < block.function_count; i++) {
			const struct function *function = &functions_of(&block)[i];
			if (function->entry == entry)
				return (struct found_name){
				        ecl_function_name(
				                reader,
				                reader_word(reader, block.constants,
				                            (long)(function->name_index >> 2))),
				        known->address};
		}
	}
	return (struct found_name){0};
}

/*
 * A DEFUN within a LET makes a closure, which is in no table. But its symbol is among the constants
 * of its file, whose initializer is the first one after it in the code.
 */
static struct found_name name_of_closure(const struct reader *reader, uintptr_t entry)
{
	struct code_block block;
	const struct ecl_state *state = ecl_state(reader);
	const struct ecl_block *next = NULL;
	for (const struct ecl_block *known = state->blocks;
	     known < state->blocks + state->block_count; known++)
		if (known->initializer > entry && (!next || known->initializer < next->initializer))
			next = known;
	if (!next || !read_known(reader, next, &block))
		return (struct found_name){0};
	for (long i = 0; i < block.constant_count; i++) {
		const uintptr_t symbol = reader_word(reader, block.constants, i),
		                function =
		                        ecl_type_at(reader, symbol) == ECL_SYMBOL
		                                ? reader_word(reader, symbol, ECL_SYMBOL_FUNCTION)
		                                : ECL_NIL;
		if (ecl_type_at(reader, function) == ECL_COMPILED_CLOSURE &&
		    reader_word(reader, function, ECL_FUNCTION_ENTRY) == entry)
			return (struct found_name){ecl_symbol_name(reader, symbol), next->address};
	}
	return (struct found_name){0};
}

/* ECL's own modules, such as its compiler and ASDF, are built from these logical hosts. */
static bool is_of_ecl(const char *source)
{
	return has_prefix(source, "SRC:") || has_prefix(source, "EXT:") ||
	       has_prefix(source, "BUILD:");
}

/* A function without a name gets an empty one, so that the result is cached. */
static struct found_name find_name(struct reader *reader, uintptr_t entry)
{
	struct target_module module;
	struct found_name found = {0};
	if (reader->target->module_at(reader->target, entry, &module) &&
	    !(found = name_in_tables(reader, &module, entry)).number) {
		find_blocks(reader, &module);
		if (!(found = name_in_tables(reader, &module, entry)).number)
			found = name_of_closure(reader, entry);
	}
	return found.name ? found : (struct found_name){"", 0};
}

void ecl_place_of_code(struct reader *reader, uintptr_t code, struct source_place *place)
{
	const struct target *target = reader->target;
	struct target_module module;
	if (!target->module_at(target, code, &module) ||
	    !module_needs(target, &module, "libecl.so"))
		return;
	const struct found_name found =
	        reader_cached(reader, module_function_start(target, &module, code), find_name);
	if (!*found.name)
		return;
	place->function = found.name;
	place->file = ecl_source_of_block(reader, found.number);
	place->is_library = place->file && is_of_ecl(place->file);
}
