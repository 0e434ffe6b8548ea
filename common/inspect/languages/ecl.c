/*
 * ECL. Lisp objects come from GC_malloc and GC_malloc_atomic, while the storage of arrays and
 * instances comes from other allocators. A cons is the only object of two scanned words. Every
 * other object begins with a byte for its type, and those numbers depend on how ECL was configured.
 */
#include "language.h"

enum { BIGNUM = 4, SINGLE_FLOAT = 6, DOUBLE_FLOAT, LONG_FLOAT, COMPLEX, SYMBOL = 13 };
enum { ARRAY = 16, VECTOR, STRING, BASE_STRING, BIT_VECTOR, INSTANCE = 30 };
enum { NIL = 1, TAG_BITS = 3, IS_SPECIAL = 2 };

/* Offsets and sizes, in words. */
enum {
	FIRST_SYMBOL_NAME = 4,
	LAST_SYMBOL_NAME = 7,
	LONGEST_SYMBOL = 12,
	BIGNUM_DIGITS = 2,
	LONGEST_OBJECT = 30,
	STRING_LENGTH = 3,
	STRING_TEXT, /* and the elements of any other array */
	INSTANCE_CLASS = 2,
	INSTANCE_SLOTS = 5,
	CLASS_NAME_SLOT = 3
};

static const char *const types[] = {[BIGNUM] = "BIGNUM",
                                    "RATIO",
                                    "SINGLE-FLOAT",
                                    "DOUBLE-FLOAT",
                                    "LONG-FLOAT",
                                    "COMPLEX",
                                    "COMPLEX",
                                    "COMPLEX",
                                    "COMPLEX",
                                    [SYMBOL] = "SYMBOL",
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
                                    [INSTANCE + 1] = "PROCESS",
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

/* The three symbols show the build options that the numbers of the types depend on. */
static bool is_known(struct reader *reader, const struct target_module *module)
{
	const struct target *target = reader->target;
	const char *release = module_soname(target, module) + strlen("libecl.so");
	return (strcmp(release, ".21.2") == 0 || strcmp(release, ".24.5") == 0) &&
	       module_symbol(target, module, "ecl_make_csfloat").address &&
	       module_symbol(target, module, "mp_make_process").address &&
	       module_symbol(target, module, "ecl_alloc_adjustable_extended_string").address;
}

static unsigned type_at(const struct reader *reader, uintptr_t object)
{
	return object & TAG_BITS ? 0 : (uint8_t)reader_word(reader, object, 0);
}

/* Builds of 24.5 differ in the name's offset. It is the first string after the symbol's value. */
static const char *symbol_name(const struct reader *reader, uintptr_t symbol)
{
	for (long i = FIRST_SYMBOL_NAME; i <= LAST_SYMBOL_NAME && type_at(reader, symbol) == SYMBOL;
	     i++) {
		const uintptr_t name = reader_word(reader, symbol, i);
		const unsigned type = type_at(reader, name);
		if (type == STRING || type == BASE_STRING)
			return reader_name(reader, reader_word(reader, name, STRING_TEXT),
			                   reader_word(reader, name, STRING_LENGTH),
			                   type == STRING ? sizeof(uint32_t) : 1);
	}
	return NULL;
}

static struct found_name class_name(struct reader *reader, uintptr_t class)
{
	if (type_at(reader, class) != INSTANCE)
		return (struct found_name){0};
	const uintptr_t name =
	        reader_word(reader, reader_word(reader, class, INSTANCE_SLOTS), CLASS_NAME_SLOT);
	return (struct found_name){symbol_name(reader, name), 0};
}

static const char *type_of(const struct heap_object *object)
{
	if (object->is_from_other_allocator)
		return NULL;
	if (object->size == 2 * sizeof(uintptr_t) && !object->is_atomic)
		return "CONS";
	const unsigned type = (uint8_t)object->words[0];
	if (type == INSTANCE && object->size > INSTANCE_SLOTS * sizeof(uintptr_t)) {
		const uintptr_t class = object->words[INSTANCE_CLASS];
		return class <= NIL ? type_not_yet
		                    : reader_cached(object->reader, class, class_name).name;
	}
	/* Until the type is written, a pointer-free object starts with libgc's free-list link. */
	if (!type || (object->is_atomic && type % 16 == 0))
		return type_not_yet;
	return type < sizeof types / sizeof *types ? types[type] : NULL;
}

static bool is_array(unsigned type)
{
	return type >= ARRAY && type <= BIT_VECTOR;
}

/* Only a float, or a bignum or an array that has its contents in itself, is pointer-free. */
static bool is_pointer_free_object(const struct heap_object *object, unsigned type)
{
	if (type == BIGNUM || is_array(type)) {
		const uintptr_t contents =
		        reader_word(object->reader, object->address,
		                    type == BIGNUM ? BIGNUM_DIGITS : STRING_TEXT);
		return contents > object->address && contents - object->address <= object->size;
	}
	if (type == SINGLE_FLOAT || type == DOUBLE_FLOAT)
		return object->size == 2 * sizeof(uintptr_t);
	return (type == LONG_FLOAT || (type > COMPLEX && type < SYMBOL)) &&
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
	const size_t word = type == INSTANCE ? INSTANCE_SLOTS : STRING_TEXT;
	return !object->is_atomic && (type == INSTANCE || is_array(type)) &&
	                       object->size > word * sizeof(uintptr_t)
	               ? object->words[word]
	               : 0;
}

/* A special variable's global value is a field of its symbol. */
static void label(const struct heap_object *object, labeler *put)
{
	const uint8_t *head = (const uint8_t *)object->words;
	if (object->size <= LAST_SYMBOL_NAME * sizeof(uintptr_t) ||
	    object->size > LONGEST_SYMBOL * sizeof(uintptr_t) || head[0] != SYMBOL ||
	    !(head[2] & IS_SPECIAL))
		return;
	const char *name = symbol_name(object->reader, object->address);
	if (name)
		put(object->address, LABEL_VARIABLE, name);
}

const struct language objects_of_ecl = {"ECL",
                                        is_in,
                                        is_known,
                                        .type_of = type_of,
                                        .type_in_slot = type_in_slot,
                                        .storage_of = storage_of,
                                        .label = label};
