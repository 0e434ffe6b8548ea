/*
 * ECL. Objects come from GC_malloc and GC_malloc_atomic, and the storage of arrays and instances
 * from other allocators. Only a cons is two scanned words. Every other object begins with a byte
 * for its type, whose numbers depend on how ECL was configured.
 */
#include "base/exports.h"
#include "language.h"
#include "libgc/peek.h"
#include "peek_name.h"

enum { SYMBOL = 13, STRING = 18, BASE_STRING, INSTANCE = 30 };
enum { NIL = 1, TAG_BITS = 3, IS_SPECIAL = 2 };

/* In words. */
enum {
	FIRST_SYMBOL_NAME = 4,
	LAST_SYMBOL_NAME = 7,
	LONGEST_SYMBOL = 12,
	STRING_LENGTH = 3,
	STRING_TEXT,
	INSTANCE_CLASS = 2,
	INSTANCE_SLOTS = 5,
	CLASS_NAME_SLOT = 3
};

static const char *const types[] = {[4] = "BIGNUM",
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

static bool is_in(const struct link_map *module)
{
	return text_starts_with(exports_library_name(module), "libecl.so");
}

static bool is_known(const struct link_map *module)
{
	const char *release = exports_library_name(module) + strlen("libecl.so");
	return (strcmp(release, ".21.2") == 0 || strcmp(release, ".24.5") == 0) &&
	       exports_find(module, "ecl_make_csfloat") &&
	       exports_find(module, "mp_make_process") &&
	       exports_find(module, "ecl_alloc_adjustable_extended_string");
}

static unsigned type_at(uintptr_t object)
{
	return object & TAG_BITS ? 0 : (uint8_t)peek_word(object, 0);
}

/* Builds of 24.5 differ in the fields before the name, but past the value none is a string. */
static const char *symbol_name(uintptr_t symbol)
{
	for (long i = FIRST_SYMBOL_NAME; i <= LAST_SYMBOL_NAME && type_at(symbol) == SYMBOL; i++) {
		const uintptr_t name = peek_word(symbol, i);
		const unsigned type = type_at(name);
		if (type == STRING || type == BASE_STRING)
			return peek_name(peek_word(name, STRING_TEXT),
			                 peek_word(name, STRING_LENGTH),
			                 type == STRING ? sizeof(uint32_t) : 1);
	}
	return NULL;
}

static struct peeked class_name(uintptr_t class)
{
	if (type_at(class) != INSTANCE)
		return (struct peeked){0};
	const uintptr_t name = peek_word(peek_word(class, INSTANCE_SLOTS), CLASS_NAME_SLOT);
	return (struct peeked){symbol_name(name), 0};
}

static const char *type_of(const struct newborn *object)
{
	if (object->is_from_other_allocator)
		return NULL;
	if (object->size == 2 * sizeof(uintptr_t) && !object->is_atomic)
		return "CONS";
	const unsigned type = (uint8_t)object->words[0];
	if (type == INSTANCE && object->size > INSTANCE_SLOTS * sizeof(uintptr_t)) {
		const uintptr_t class = object->words[INSTANCE_CLASS];
		return class <= NIL ? type_not_yet : peek_cached(class, class_name).name;
	}
	/* Until the type is written, a pointer-free one still has libgc's link. */
	if (!type || (object->is_atomic && type % 16 == 0))
		return type_not_yet;
	return type < sizeof types / sizeof *types ? types[type] : NULL;
}

/* A special variable's global value is a field of its symbol. */
static void label(const uintptr_t *object, size_t size, labeler *put)
{
	const uint8_t *head = (const uint8_t *)object;
	const char *name = size > LAST_SYMBOL_NAME * sizeof *object &&
	                                   size <= LONGEST_SYMBOL * sizeof *object &&
	                                   head[0] == SYMBOL && head[2] & IS_SPECIAL
	                           ? symbol_name((uintptr_t)object)
	                           : NULL;
	if (name)
		put(object, LABEL_VARIABLE, name);
}

const struct language language_ecl = {"ECL", is_in, is_known, .type_of = type_of, .label = label};
