/*
 * Guile 2.2 and 3.0, whose tags are part of its library's ABI. The low bits of an object's first
 * word are its tag, and a pair has none. libguile also takes plain buffers from libgc, so an object
 * counts only if its size, its kind and its other words agree with its header.
 *
 * An object that fails that test may be one that another thread has half written. Only pointer-free
 * memory can be so, because the rest is cleared and needs no more than its first word to be known.
 */
#include "base/exports.h"
#include "language.h"
#include "libgc/layout.h"
#include "libgc/peek.h"
#include "peek_name.h"

enum { TAG_STRUCT = 1, TAG_BITS = 7, CELL_TAG_BITS = 0x7f, GRANULE = 16 };

enum {
	SYMBOL = 0x05,
	VARIABLE = 0x07,
	VECTOR = 0x0d,
	WEAK_VECTOR = 0x0f,
	NUMBER = 0x17,
	HASH_TABLE = 0x1d,
	STRING_BUFFER = 0x27,
	VALUES = 0x3f,
	PROGRAM = 0x45,
	SYNTAX = 0x3d,
	BYTEVECTOR = 0x4d,
	SMOB = 0x77,
	WIDE_CHARACTERS = 0x400,
	MUTABLE_CHARACTERS = 0x800,
};

enum form { FORM_OTHER, FORM_SMOB };
enum { BIGNUM = 1, BIGNUM_WORDS = 3, BYTEVECTOR_WORDS = 4, WEAK_ENTRY_WORDS = 4 };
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

static const char pair[] = "pair";

struct cell {
	const char *name;
	size_t words;
};

static const struct cell cells[CELL_TAG_BITS + 1] = {
        [SYMBOL] = {"symbol", 4},         [VARIABLE] = {"variable", 2}, [0x15] = {"string", 4},
        [HASH_TABLE] = {"hash-table", 4}, [0x1f] = {"pointer", 2},      [0x25] = {"fluid", 2},
        [0x2d] = {"dynamic-state", 2},    [0x2f] = {"frame", 2},        [0x35] = {"keyword", 2},
        [0x37] = {"atomic-box", 2},       [0x47] = {"continuation", 2}, [0x55] = {"weak-set", 2},
        [0x57] = {"weak-table", 2},
};

/* By the byte above the tag. */
static const struct cell numbers[] = {[BIGNUM] = {"bignum", BIGNUM_WORDS},
                                      [2] = {"flonum", 2},
                                      [3] = {"complex", 3},
                                      [4] = {"fraction", 4}};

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

static int form_of(const char *function)
{
	return strstr(function, "smob") ? FORM_SMOB : FORM_OTHER;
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

/* Gives a vtable's name and the number of its instances' fields; no name if it is no vtable. */
static struct peeked read_vtable(uintptr_t fields)
{
	const uintptr_t own = peek_word(fields, -release->header);
	uintptr_t count;
	if ((own & TAG_BITS) != TAG_STRUCT ||
	    !(peek_word(vtable_fields(own), VTABLE_FLAGS) & HAS_VTABLES_AS_INSTANCES) ||
	    !peek_word(fields, VTABLE_LAYOUT) ||
	    !peek(fields + (size_t)release->fields * sizeof own, &count, sizeof count))
		return (struct peeked){0};
	const char *name = symbol_name(peek_word(fields, release->name));
	return (struct peeked){name ? name : "struct", count};
}

static __attribute__((noinline)) const char *struct_type(uintptr_t header, size_t size)
{
	const struct peeked vtable = peek_cached(vtable_fields(header), read_vtable);
	return has_words(size, (size_t)release->header + vtable.number) ? vtable.name : NULL;
}

static const char *named_if(bool condition, const char *name)
{
	return condition ? name : NULL;
}

/* Whether the third word leads to the data that follows so many words in the object itself. */
static bool holds_own_data(const struct newborn *object, size_t words)
{
	return object->size >= words * sizeof(uintptr_t) &&
	       object->words[2] == object->address + words * sizeof(uintptr_t);
}

/* Since Guile 3.0.8 a bignum's digits follow it. */
static const char *number_type(const struct newborn *object, uintptr_t header)
{
	const uintptr_t kind = header >> 8;
	if (kind >= sizeof numbers / sizeof *numbers)
		return NULL;
	return named_if(has_words(object->size, numbers[kind].words) ||
	                        (kind == BIGNUM && holds_own_data(object, BIGNUM_WORDS)),
	                numbers[kind].name);
}

static const char *pointer_free_type(const struct newborn *object, uintptr_t header)
{
	const uintptr_t length = object->words[1];
	const size_t size = object->size, start = 2 * sizeof header;
	switch (header & CELL_TAG_BITS) {
	case NUMBER:
		return number_type(object, header);
	case STRING_BUFFER:
		return named_if(
		        (header & ~(uintptr_t)(WIDE_CHARACTERS | MUTABLE_CHARACTERS)) ==
		                        STRING_BUFFER &&
		                has_size(size,
		                         start + (length + 1) * (header & WIDE_CHARACTERS ? 4 : 1)),
		        "string buffer");
	case BYTEVECTOR:
		return named_if(holds_own_data(object, BYTEVECTOR_WORDS), "bytevector");
	case WEAK_VECTOR:
		return named_if(has_words(size, 1 + (header >> 8)), "weak-vector");
	default:
		return NULL;
	}
}

static const char *cell_type(const struct newborn *object, uintptr_t header)
{
	const size_t size = object->size;
	const struct cell *cell = &cells[header & CELL_TAG_BITS];
	switch (header & CELL_TAG_BITS) {
	case NUMBER:
		return number_type(object, header);
	case BYTEVECTOR: /* Its bytes lie elsewhere. */
		return named_if(!(header >> 32) && has_words(size, BYTEVECTOR_WORDS), "bytevector");
	case VECTOR:
		return named_if(has_words(size, 1 + (header >> 8)), "vector");
	case VALUES:
		return named_if(has_words(size, 1 + (header >> 8)), "values");
	case SYNTAX:
		return named_if(header == SYNTAX && has_words(size, release->syntax), "syntax");
	case PROGRAM:
		return named_if(has_words(size, 2 + (header >> 16)), "closure");
	case SMOB:
		return named_if(!(header >> 32) && (has_words(size, 2) || has_words(size, 4)),
		                "smob");
	default:
		return named_if(!(header >> 16) && has_words(size, cell->words), cell->name);
	}
}

/*
 * libguile has three kinds of its own, for the entries of weak tables, for smobs that mark, and for
 * threads. Only the smobs have a tag; an entry begins with a hash, which can look like any tag.
 * libgc can be asked about the object itself without its lock, because its block is in use.
 */
static const char *private_type(const struct newborn *object)
{
	if (libgc.GC_get_kind_and_size((const void *)object->address, NULL) <=
	    KIND_ATOMIC_UNCOLLECTABLE)
		return NULL;
	if (object->size != WEAK_ENTRY_WORDS * sizeof(uintptr_t))
		return "thread state";
	return object->form == FORM_SMOB ? "smob" : "weak-table entry";
}

/* A value is a fixnum, another immediate value of up to 32 bits, or an aligned address. */
static bool is_value(uintptr_t word)
{
	enum { FIXNUM = 2, IMMEDIATE = 4, ADDRESS_BITS = 56 };
	if (word & (1 | FIXNUM))
		return !(word & 1);
	return word & IMMEDIATE ? !(word >> 32) : word >= PEEK_PAGE && !(word >> ADDRESS_BITS);
}

/* No Scheme value is 0. */
static inline const char *scanned_type(const struct newborn *object, uintptr_t header)
{
	if (!(header & 1))
		return object->size == 2 * sizeof header && header && object->words[1]
		               ? pair
		               : type_not_yet;
	return (header & TAG_BITS) == TAG_STRUCT ? struct_type(header, object->size)
	                                         : cell_type(object, header);
}

/* Outside a batch, an object may also be a plain buffer, or of one of libguile's own kinds. */
static __attribute__((noinline)) const char *single_type(const struct newborn *object)
{
	const uintptr_t header = object->words[0];
	const char *type = object->is_from_other_allocator ? private_type(object) : NULL;
	if (type)
		return type;
	if (object->is_atomic) {
		type = pointer_free_type(object, header);
		return type ? type : type_not_yet;
	}
	type = scanned_type(object, header);
	return named_if(type != pair || (is_value(header) && is_value(object->words[1])), type);
}

static const char *type_of(const struct newborn *object)
{
	if (!object->is_in_batch)
		return single_type(object);
	const uintptr_t header = object->words[0];
	if (object->is_atomic)
		return header & 1 ? pointer_free_type(object, header) : type_not_yet;
	return scanned_type(object, header);
}

static bool is_pair(uintptr_t value)
{
	return value && !(value & TAG_BITS) && !(peek_word(value, 0) & 1) && peek_word(value, 1);
}

static struct peeked variable_name(uintptr_t symbol)
{
	return (struct peeked){symbol_name(symbol), 0};
}

/* Another thread may be changing the list. */
static void label_bucket(uintptr_t list, labeler *put)
{
	enum { LONGEST_BUCKET = 1000 };
	for (int i = 0; i < LONGEST_BUCKET && is_pair(list); i++, list = peek_word(list, 1)) {
		const uintptr_t entry = peek_word(list, 0), variable = peek_word(entry, 1);
		const char *name = has_tag(variable, VARIABLE)
		                           ? peek_cached(peek_word(entry, 0), variable_name).name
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
        "Guile",       is_in, is_known, form_of, .generates_code = true, .type_of = type_of,
        .label = label};
