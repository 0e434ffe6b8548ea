/*
 * What the parts of ECL's reader share. ecl.c proves the numbers of the types and reads types,
 * ecl_names.c reads the names of symbols and functions, ecl_labels.c names fields and variables,
 * ecl_threads.c finds the stacks of threads, ecl_compiled.c finds the function at an address in
 * compiled code, and ecl_frames.c finds the functions that a thread is running.
 */
#ifndef GCLIFE_INSPECT_ECL_H
#define GCLIFE_INSPECT_ECL_H

#include "language.h"

enum ecl_type {
	ECL_BIGNUM = 4,
	ECL_SINGLE_FLOAT = 6,
	ECL_DOUBLE_FLOAT,
	ECL_LONG_FLOAT,
	ECL_COMPLEX,
	ECL_SYMBOL = 13,
	ECL_ARRAY = 16,
	ECL_VECTOR,
	ECL_STRING,
	ECL_BASE_STRING,
	ECL_BIT_VECTOR,
	ECL_PATHNAME = 24,
	ECL_BYTECODES,
	ECL_BYTECODE_CLOSURE,
	ECL_COMPILED_CLOSURE = 29,
	ECL_INSTANCE,
	ECL_PROCESS,
	ECL_CODE_BLOCK = 38,
};

/* The low bits of a value. NIL is a list with a null address. */
enum { ECL_TAG_LIST = 1, ECL_TAG_FIXNUM = 3, ECL_TAG_MASK = 3, ECL_NIL = ECL_TAG_LIST };

/* The offsets, in words, that are the same in all releases. */
enum {
	ECL_SYMBOL_FUNCTION = 2,
	ECL_STRING_LENGTH = 3,
	ECL_STRING_TEXT, /* and the elements of any other array */
	ECL_INSTANCE_LENGTH = 1,
	ECL_INSTANCE_CLASS,
	ECL_INSTANCE_DEFINITIONS = 4,
	ECL_INSTANCE_SLOTS,
	ECL_BYTECODES_NAME = 1,
	ECL_FUNCTION_ENTRY = 3,
	ECL_PROCESS_ENVIRONMENT = 4,
};

/* The functions of the library at which a walk stops. */
enum { ECL_INTERPRETER, ECL_STRUCTURE_MAKER, ECL_OVERFLOW_HANDLER, ECL_BOOT };

enum { ECL_MOST_BLOCKS = 1 << 14 };

/* The reader's `state`. */
struct ecl_state {
	struct target_module module;

	/* For ecl_frames.c: the library's code, and that of some of its functions. */
	struct frame_filter filter;
	/* How far the interpreter's function lies below the end of its frame, or 0. */
	_Atomic size_t function_distance;
	size_t position_word; /* of an interpreted function; its file is in the word before */
	_Atomic unsigned failed_searches;

	/* For ecl_compiled.c: the compiled files that have been found. */
	uint64_t last_scan; /* a hash of the variables among which they were last sought */
	size_t block_count;
	struct ecl_block {
		uintptr_t variable;    /* that points to the file's code block */
		uintptr_t address;     /* of the code block */
		uintptr_t first, last; /* the lowest and highest of the entries that it lists */
		uintptr_t initializer;
	} blocks[ECL_MOST_BLOCKS];
};

static inline struct ecl_state *ecl_state(const struct reader *reader)
{
	return reader->state;
}

/* Returns the type of a value that has a header, or else 0. */
static inline unsigned ecl_type_at(const struct reader *reader, uintptr_t value)
{
	return value & ECL_TAG_MASK ? 0 : (uint8_t)reader_word(reader, value, 0);
}

static inline bool ecl_is_cons(uintptr_t value)
{
	return (value & ECL_TAG_MASK) == ECL_TAG_LIST && value != ECL_NIL;
}

static inline uintptr_t ecl_car(const struct reader *reader, uintptr_t cons)
{
	return ecl_is_cons(cons) ? reader_word(reader, cons - ECL_TAG_LIST, 0) : ECL_NIL;
}

static inline uintptr_t ecl_cdr(const struct reader *reader, uintptr_t cons)
{
	return ecl_is_cons(cons) ? reader_word(reader, cons - ECL_TAG_LIST, 1) : ECL_NIL;
}

/* ecl_names.c. Each text is interned, and is null if the value is not of the expected type. */

const char *ecl_string(const struct reader *reader, uintptr_t string);
/* Returns the offset of a symbol's name in words, or 0. */
long ecl_name_offset(const struct reader *reader, uintptr_t symbol);
const char *ecl_symbol_name(const struct reader *reader, uintptr_t symbol);
/* Takes a symbol, or a list such as (SETF NAME). */
const char *ecl_function_name(const struct reader *reader, uintptr_t name);
/* Takes a pathname or a string. */
const char *ecl_file_name(const struct reader *reader, uintptr_t file);
/*
 * Fills in the place of an interpreted function. One that has no name gets the line at which its
 * top-level form begins. Returns false if the value is no such function.
 */
bool ecl_place_of_bytecodes(struct reader *reader, uintptr_t bytecodes, struct source_place *place);

/* ecl_compiled.c */

/*
 * Fills in the place of the compiled function that contains an address, if ECL knows its name. The
 * target must be the calling process.
 */
void ecl_place_of_code(struct reader *reader, uintptr_t code, struct source_place *place);
/* Returns the source file of a code block, or null. */
const char *ecl_source_of_block(const struct reader *reader, uintptr_t block);

/* ecl_threads.c */

/* The parts of a thread's memory that are in use. */
struct ecl_thread {
	struct module_range environment, value_stack;
	struct module_range binding_stack; /* each bound symbol, and its previous value */
	struct module_range bindings;      /* the current values, by each symbol's index */
};

/* Returns false unless the environment has a known layout. */
bool ecl_read_thread(const struct target *target, uintptr_t environment, struct ecl_thread *thread);

/* The members of objects_of_ecl that the other files have. */

void ecl_list_roots(const struct target *target, const struct target_module *module,
                    root_taker *take, void *data);
void ecl_label(const struct heap_object *object, labeler *put);
uintptr_t ecl_next_frame(struct frame_walk *walk);
void ecl_describe_frame(struct reader *reader, uintptr_t key, struct source_place *place);

#endif
