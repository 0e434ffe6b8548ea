/*
 * ECL. Lisp objects come from GC_malloc and GC_malloc_atomic, while the storage of arrays and
 * instances comes from other allocators. A cons is the only object of two scanned words. Every
 * other object begins with a byte for its type, and those numbers depend on how ECL was configured.
 */
#include "ecl.h"

#include <elf.h>

/* Offsets and sizes, in words. */
enum { BIGNUM_DIGITS = 2, LONGEST_OBJECT = 30, CLASS_NAME_SLOT = 3 };

static const char *const types[] = {[ECL_BIGNUM] = "BIGNUM",
                                    "RATIO",
                                    "SINGLE-FLOAT",
                                    "DOUBLE-FLOAT",
                                    "LONG-FLOAT",
                                    "COMPLEX",
                                    "COMPLEX",
                                    "COMPLEX",
                                    "COMPLEX",
                                    [ECL_SYMBOL] = "SYMBOL",
                                    "PACKAGE",
                                    "HASH-TABLE",
                                    "ARRAY",
                                    "VECTOR",
                                    "STRING",
                                    "BASE-STRING",
                                    "BIT-VECTOR",
                                    "STREAM",
                                    "RANDOM-STATE",
                                    "READTABLE",
                                    "PATHNAME",
                                    "FUNCTION",
                                    "FUNCTION",
                                    "COMPILED-FUNCTION",
                                    "COMPILED-FUNCTION",
                                    "COMPILED-FUNCTION",
                                    [ECL_INSTANCE + 1] = "PROCESS",
                                    "LOCK",
                                    "RWLOCK",
                                    "CONDITION-VARIABLE",
                                    "SEMAPHORE",
                                    "BARRIER",
                                    "MAILBOX",
                                    "CODE-BLOCK",
                                    "FOREIGN-DATA",
                                    "FRAME",
                                    "WEAK-POINTER"};

static bool is_in(const struct target *target, const struct target_module *module)
{
	return has_prefix(module_soname(target, module), "libecl.so");
}

/* Whether the words are a constant base string, with its two lengths and its text. */
static bool is_constant_string(const struct target *target, const uintptr_t *words)
{
	char text[64];
	return (uint8_t)words[0] == ECL_BASE_STRING && !(words[0] >> 32) && words[1] == ECL_NIL &&
	       words[2] && words[2] == words[ECL_STRING_LENGTH] &&
	       target_string(target, words[ECL_STRING_TEXT], text, sizeof text) &&
	       strlen(text) == words[2];
}

/* The library has such constants from the start. They show the number and the layout of strings. */
static bool has_constant_string(const struct target *target, const struct target_module *module)
{
	enum { STEP = 120, OVERLAP = ECL_STRING_TEXT };
	const struct module_range data = module_segment(target, module, PT_GNU_RELRO, 0);
	static uintptr_t words[STEP + OVERLAP];
	for (size_t at = 0; at + sizeof words <= data.size; at += STEP * sizeof *words) {
		if (!target->read(target, data.start + at, words, sizeof words))
			return false;
		for (size_t i = 0; i < STEP; i++)
			if (is_constant_string(target, words + i))
				return true;
	}
	return false;
}

/* Returns the addresses to which calls in a function may return. */
static struct module_range range_of(const struct target *target, const struct target_module *module,
                                    const char *function)
{
	const struct module_symbol symbol = module_symbol(target, module, function);
	return (struct module_range){symbol.address + 1, symbol.size};
}

/*
 * The three symbols show the build options that the numbers of the types depend on. The offsets
 * that differ between releases are found where they are used, so the release itself is not tested.
 */
static bool is_known(struct reader *reader, const struct target_module *module)
{
	const struct target *target = reader->target;
	if (!module_symbol(target, module, "ecl_make_csfloat").address ||
	    !module_symbol(target, module, "mp_make_process").address ||
	    !module_symbol(target, module, "ecl_alloc_adjustable_extended_string").address ||
	    !has_constant_string(target, module) ||
	    (!reader->state &&
	     !(reader->state = target->reserve(target, sizeof(struct ecl_state)))))
		return false;
	struct ecl_state *state = ecl_state(reader);
	state->module = *module;
	state->filter.passed = module_segment(target, module, PT_LOAD, PF_X);
	state->filter.stops[ECL_INTERPRETER] = range_of(target, module, "ecl_interpret");
	state->filter.stops[ECL_STRUCTURE_MAKER] = range_of(target, module, "si_make_structure");
	state->filter.stops[ECL_OVERFLOW_HANDLER] = range_of(target, module, "ecl_cs_overflow");
	state->filter.stops[ECL_BOOT] = range_of(target, module, "cl_boot");
	return true;
}

static struct found_name class_name(struct reader *reader, uintptr_t class)
{
	if (ecl_type_at(reader, class) != ECL_INSTANCE)
		return (struct found_name){0};
	const uintptr_t name = reader_word(reader, reader_word(reader, class, ECL_INSTANCE_SLOTS),
	                                   CLASS_NAME_SLOT);
	return (struct found_name){ecl_symbol_name(reader, name), 0};
}

static const char *type_of(const struct heap_object *object)
{
	if (object->is_from_other_allocator)
		return NULL;
	if (object->size == 2 * sizeof(uintptr_t) && !object->is_atomic)
		return "CONS";
	const unsigned type = (uint8_t)object->words[0];
	if (type == ECL_INSTANCE && object->size > ECL_INSTANCE_SLOTS * sizeof(uintptr_t)) {
		const uintptr_t class = object->words[ECL_INSTANCE_CLASS];
		return class <= ECL_NIL ? type_not_yet
		                        : reader_cached(object->reader, class, class_name).name;
	}
	/* Until the type is written, a pointer-free object starts with libgc's free-list link. */
	if (!type || (object->is_atomic && type % 16 == 0))
		return type_not_yet;
	return type < sizeof types / sizeof *types ? types[type] : NULL;
}

static bool is_array(unsigned type)
{
	return type >= ECL_ARRAY && type <= ECL_BIT_VECTOR;
}

/* Only a float, or a bignum or an array that has its contents in itself, is pointer-free. */
static bool is_pointer_free_object(const struct heap_object *object, unsigned type)
{
	if (type == ECL_BIGNUM || is_array(type)) {
		const uintptr_t contents =
		        reader_word(object->reader, object->address,
		                    type == ECL_BIGNUM ? BIGNUM_DIGITS : ECL_STRING_TEXT);
		return contents > object->address && contents - object->address <= object->size;
	}
	if (type == ECL_SINGLE_FLOAT || type == ECL_DOUBLE_FLOAT)
		return object->size == 2 * sizeof(uintptr_t);
	return (type == ECL_LONG_FLOAT || (type > ECL_COMPLEX && type < ECL_SYMBOL)) &&
	       object->size <= 6 * sizeof(uintptr_t);
}

/*
 * A scanned buffer begins with a Lisp value. If that is an address, it is too large for a header.
 * If it is a small number, only the owner of the buffer tells; see storage_of().
 */
static const char *type_in_slot(const struct heap_object *object)
{
	const uintptr_t header = object->words[0];
	if (object->is_atomic)
		return is_pointer_free_object(object, (uint8_t)header) ? types[(uint8_t)header]
		                                                       : NULL;
	if (object->is_uncollectable || object->size > LONGEST_OBJECT * sizeof header ||
	    (object->size > 2 * sizeof header && header >> 32))
		return NULL;
	const char *type = type_of(object);
	return type == type_not_yet ? NULL : type;
}

static uintptr_t storage_of(const struct heap_object *object)
{
	const unsigned type = (uint8_t)object->words[0];
	const size_t word = type == ECL_INSTANCE ? ECL_INSTANCE_SLOTS : ECL_STRING_TEXT;
	return !object->is_atomic && (type == ECL_INSTANCE || is_array(type)) &&
	                       object->size > word * sizeof(uintptr_t)
	               ? object->words[word]
	               : 0;
}

const struct language objects_of_ecl = {"ECL",
                                        is_in,
                                        is_known,
                                        .type_of = type_of,
                                        .type_in_slot = type_in_slot,
                                        .storage_of = storage_of,
                                        .label = ecl_label,
                                        .list_roots = ecl_list_roots,
                                        .next_frame = ecl_next_frame,
                                        .describe_frame = ecl_describe_frame};
