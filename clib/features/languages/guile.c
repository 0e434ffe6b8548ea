/*
 * Guile 2.2 and 3.0, whose tags are part of its library's ABI. The low bits of an object's first
 * word are its tag, and a pair has none. libguile also takes plain buffers from libgc, so an object
 * counts only if it is as large as its header says.
 */
#include "base/exports.h"
#include "libgc/peek.h"
#include "objects/language.h"
#include "peek_name.h"

enum { TAG_STRUCT = 1, TAG_BITS = 7, CELL_TAG_BITS = 0x7f, GRANULE = 16 };

enum {
	SYMBOL = 0x05,
	VARIABLE = 0x07,
	VECTOR = 0x0d,
	NUMBER = 0x17,
	HASH_TABLE = 0x1d,
	STRING_BUFFER = 0x27,
	VALUES = 0x3f,
	PROGRAM = 0x45,
	SYNTAX = 0x3d,
	BYTEVECTOR = 0x4d,
	WIDE_CHARACTERS = 0x400,
};

enum { VTABLE_LAYOUT, VTABLE_FLAGS, HAS_VTABLES_AS_INSTANCES = 2 };

/* In words. A structure's first word leads to its vtable's start, or to its fields. */
static const struct release {
	const char *library;
	long header;       /* of a structure, before its fields */
	long to_fields;    /* from where a structure's first word leads */
	long name, fields; /* among a vtable's fields */
	size_t syntax;
} releases[] = {{"libguile-3.0.so.1", 1, 1, 4, 5, 5}, {"libguile-2.2.so.1", 2, 0, 5, 6, 4}},
  *release;

struct cell {
	const char *name;
	size_t words; /* or 0 if that varies */
};

static const struct cell cells[CELL_TAG_BITS + 1] = {
        [SYMBOL] = {"symbol", 4},         [VARIABLE] = {"variable", 2}, [0x15] = {"string", 4},
        [HASH_TABLE] = {"hash-table", 4}, [0x1f] = {"pointer", 2},      [0x25] = {"fluid", 2},
        [0x2d] = {"dynamic-state", 2},    [0x2f] = {"frame", 2},        [0x35] = {"keyword", 2},
        [0x37] = {"atomic-box", 2},       [0x47] = {"continuation", 2}, [0x55] = {"weak-set", 2},
        [0x57] = {"weak-table", 2},
};

/* By the byte above the tag. */
static const struct cell numbers[] = {
        [1] = {"bignum", 0}, [2] = {"flonum", 2}, [3] = {"complex", 3}, [4] = {"fraction", 4}};

static bool is_in(const struct link_map *module)
{
	return text_starts_with(exports_library_name(module), "libguile-");
}

static bool is_known(const struct link_map *module)
{
	for (size_t i = 0; !release && i < sizeof releases / sizeof *releases; i++)
		if (strcmp(exports_library_name(module), releases[i].library) == 0)
			release = &releases[i];
	return release && strcmp(exports_library_name(module), release->library) == 0;
}

/* The objects of a batch have rounded sizes. */
static bool has_size(size_t size, size_t expected)
{
	return expected && (size + GRANULE - 1) / GRANULE == (expected + GRANULE - 1) / GRANULE;
}

static bool has_words(size_t size, size_t words)
{
	return has_size(size, words * sizeof(uintptr_t));
}

static bool has_tag(uintptr_t object, uintptr_t tag)
{
	return !(object & TAG_BITS) && (peek_word(object, 0) & CELL_TAG_BITS) == tag;
}

static const char *symbol_name(uintptr_t symbol)
{
	const uintptr_t buffer = has_tag(symbol, SYMBOL) ? peek_word(symbol, 1) : 0;
	return has_tag(buffer, STRING_BUFFER)
	               ? peek_name(buffer + 2 * sizeof buffer, peek_word(buffer, 1),
	                           peek_word(buffer, 0) & WIDE_CHARACTERS ? sizeof(uint32_t) : 1)
	               : NULL;
}

static uintptr_t vtable_fields(uintptr_t header)
{
	return header - TAG_STRUCT + (size_t)release->to_fields * sizeof header;
}

/* Null unless these are the fields of one. */
static const char *vtable_name(uintptr_t fields)
{
	const uintptr_t own = peek_word(fields, -release->header);
	if ((own & TAG_BITS) != TAG_STRUCT ||
	    !(peek_word(vtable_fields(own), VTABLE_FLAGS) & HAS_VTABLES_AS_INSTANCES))
		return NULL;
	if (!peek_word(fields, VTABLE_LAYOUT) ||
	    !peek(fields + (size_t)release->fields * sizeof own, &(uintptr_t){0}, sizeof own))
		return NULL;
	const char *name = symbol_name(peek_word(fields, release->name));
	return name ? name : "struct";
}

static const char *struct_type(uintptr_t header, size_t size)
{
	const uintptr_t *fields = (const uintptr_t *)vtable_fields(header);
	const char *name = peek_cached((uintptr_t)fields, vtable_name);
	return name && has_words(size, (size_t)release->header + fields[release->fields]) ? name
	                                                                                  : NULL;
}

static const char *named_if(bool condition, const char *name)
{
	return condition ? name : NULL;
}

static const char *number_type(uintptr_t header, size_t size)
{
	const uintptr_t kind = header >> 8;
	if (kind >= sizeof numbers / sizeof *numbers)
		return NULL;
	return named_if(!numbers[kind].words || has_words(size, numbers[kind].words),
	                numbers[kind].name);
}

static const char *cell_type(const struct newborn *object)
{
	const uintptr_t header = object->words[0], length = object->words[1];
	const size_t size = object->size, start = 2 * sizeof header;
	const struct cell *cell = &cells[header & CELL_TAG_BITS];
	switch (header & CELL_TAG_BITS) {
	case NUMBER:
		return number_type(header, size);
	case STRING_BUFFER:
		return named_if(
		        has_size(size, start + (length + 1) * (header & WIDE_CHARACTERS ? 4 : 1)),
		        "string buffer");
	case BYTEVECTOR: /* its bytes follow, or lie elsewhere */
		return named_if(has_size(size, 2 * start + length) || has_words(size, 4),
		                "bytevector");
	case VECTOR:
		return named_if(!object->is_atomic && has_words(size, 1 + (header >> 8)), "vector");
	case VALUES:
		return named_if(!object->is_atomic && has_words(size, 1 + (header >> 8)), "values");
	case SYNTAX:
		return named_if(!object->is_atomic && header == SYNTAX &&
		                        has_words(size, release->syntax),
		                "syntax");
	case PROGRAM:
		return named_if(!object->is_atomic && has_words(size, 2 + (header >> 16)),
		                "closure");
	default:
		return named_if(!object->is_atomic && !(header >> 16) &&
		                        has_words(size, cell->words),
		                cell->name);
	}
}

/* No Scheme value is 0. */
static const char *type_of(const struct newborn *object)
{
	const uintptr_t header = object->words[0];
	if (!(header & 1)) {
		const bool is_pair = !object->is_atomic && object->size == 2 * sizeof header &&
		                     header && object->words[1];
		return is_pair ? "pair" : type_not_yet;
	}
	if ((header & TAG_BITS) == TAG_STRUCT)
		return object->is_atomic ? NULL : struct_type(header, object->size);
	return cell_type(object);
}

static bool is_pair(uintptr_t value)
{
	return value && !(value & TAG_BITS) && !(peek_word(value, 0) & 1) && peek_word(value, 1);
}

/* Another thread may be changing the list. */
static void label_bucket(uintptr_t list, labeler *put)
{
	enum { LONGEST_BUCKET = 1000 };
	for (int i = 0; i < LONGEST_BUCKET && is_pair(list); i++, list = peek_word(list, 1)) {
		const uintptr_t entry = peek_word(list, 0), variable = peek_word(entry, 1);
		const char *name = has_tag(variable, VARIABLE)
		                           ? peek_cached(peek_word(entry, 0), symbol_name)
		                           : NULL;
		if (name)
			put((const void *)variable, LABEL_VARIABLE, name);
	}
}

/* A module's first field is a hash table from symbols to variables. */
static void label(const uintptr_t *object, size_t size, labeler *put)
{
	const char *type = (*object & TAG_BITS) == TAG_STRUCT ? struct_type(*object, size) : NULL;
	if (!type || strcmp(type, "module") != 0 || !has_tag(object[release->header], HASH_TABLE))
		return;
	const uintptr_t buckets = peek_word(object[release->header], 1);
	for (uintptr_t i = has_tag(buckets, VECTOR) ? peek_word(buckets, 0) >> 8 : 0; i > 0; i--)
		label_bucket(peek_word(buckets, (long)i), put);
}

const struct language language_guile = {
        "Guile", is_in, is_known, .generates_code = true, .type_of = type_of, .label = label};
