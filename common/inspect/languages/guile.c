/*
 * Guile 2.2 and 3.0, whose tags are part of libguile's ABI. The low bits of an object's first word
 * are its tag, and a pair has no tag. libguile also takes plain buffers from libgc, so an object
 * gets a type only if its size, its kind and its other words agree with its tag.
 *
 * An object may fail that test because another thread has only half written it. That happens only
 * in pointer-free memory. Other memory is cleared, and its first word is enough to give the type.
 */
#include "inspect/object_layout.h"
#include "language.h"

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

/*
 * Offsets and sizes, in words. A structure's first word points to the start of its vtable in Guile
 * 3.0, and to the vtable's fields in Guile 2.2.
 */
static const struct release {
	const char *library;
	long header;       /* of a structure, before its fields */
	long to_fields;    /* from where a structure's first word leads */
	long name, fields; /* among a vtable's fields */
	size_t syntax;
} releases[] = {{"libguile-3.0.so.1", 1, 1, 4, 5, 5}, {"libguile-2.2.so.1", 2, 0, 5, 6, 4}};

static const struct release *release_of(const struct reader *reader)
{
	return reader->release;
}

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

/* The index is the byte above the tag. */
static const struct cell numbers[] = {[BIGNUM] = {"bignum", BIGNUM_WORDS},
                                      [2] = {"flonum", 2},
                                      [3] = {"complex", 3},
                                      [4] = {"fraction", 4}};

static bool is_in(const struct target *target, const struct target_module *module)
{
	return has_prefix(module_soname(target, module), "libguile-");
}

/* If a process has two releases of libguile, only the first one that allocates is read. */
static bool is_known(struct reader *reader, const struct target_module *module)
{
	const char *library = module_soname(reader->target, module);
	for (size_t i = 0; !reader->release && i < sizeof releases / sizeof *releases; i++)
		if (strcmp(library, releases[i].library) == 0)
			reader->release = &releases[i];
	return reader->release && strcmp(library, release_of(reader)->library) == 0;
}

static int form_of(const char *function)
{
	return strstr(function, "smob") ? FORM_SMOB : FORM_OTHER;
}

/* Sizes are compared in granules, because the objects of a batch have rounded sizes. */
static inline bool has_size(const struct heap_object *object, size_t expected)
{
	return expected &&
	       ((object->size + GRANULE - 1) / GRANULE == (expected + GRANULE - 1) / GRANULE ||
	        (object->is_slot && layout_slot_fits(object->size, expected)));
}

static inline bool has_words(const struct heap_object *object, size_t words)
{
	return has_size(object, words * sizeof(uintptr_t));
}

static bool has_tag(const struct reader *reader, uintptr_t object, uintptr_t tag)
{
	return !(object & TAG_BITS) && (reader_word(reader, object, 0) & CELL_TAG_BITS) == tag;
}

static const char *symbol_name(const struct reader *reader, uintptr_t symbol)
{
	const uintptr_t buffer =
	        has_tag(reader, symbol, SYMBOL) ? reader_word(reader, symbol, 1) : 0;
	return has_tag(reader, buffer, STRING_BUFFER)
	               ? reader_name(
	                         reader, buffer + 2 * sizeof buffer, reader_word(reader, buffer, 1),
	                         reader_word(reader, buffer, 0) & WIDE_CHARACTERS ? sizeof(uint32_t)
	                                                                          : 1)
	               : NULL;
}

static uintptr_t vtable_fields(const struct reader *reader, uintptr_t header)
{
	return header - TAG_STRUCT + (size_t)release_of(reader)->to_fields * sizeof header;
}

/* Returns a vtable's name and its instances' number of fields, or no name if it is no vtable. */
static struct found_name read_vtable(struct reader *reader, uintptr_t fields)
{
	const uintptr_t own = reader_word(reader, fields, -release_of(reader)->header);
	uintptr_t count;
	if ((own & TAG_BITS) != TAG_STRUCT ||
	    !(reader_word(reader, vtable_fields(reader, own), VTABLE_FLAGS) &
	      HAS_VTABLES_AS_INSTANCES) ||
	    !reader_word(reader, fields, VTABLE_LAYOUT) ||
	    !reader->target->read(reader->target,
	                          fields + (size_t)release_of(reader)->fields * sizeof own, &count,
	                          sizeof count))
		return (struct found_name){0};
	const char *name =
	        symbol_name(reader, reader_word(reader, fields, release_of(reader)->name));
	return (struct found_name){name ? name : "struct", count};
}

static __attribute__((noinline)) const char *struct_type(const struct heap_object *object,
                                                         uintptr_t header)
{
	struct reader *reader = object->reader;
	const struct found_name vtable =
	        reader_cached(reader, vtable_fields(reader, header), read_vtable);
	return has_words(object, (size_t)release_of(reader)->header + vtable.number) ? vtable.name
	                                                                             : NULL;
}

static const char *named_if(bool condition, const char *name)
{
	return condition ? name : NULL;
}

/* Whether the third word points to data within the object, just after a header of `words`. */
static bool holds_own_data(const struct heap_object *object, size_t words)
{
	return object->size >= words * sizeof(uintptr_t) &&
	       object->words[2] == object->address + words * sizeof(uintptr_t);
}

/* Since Guile 3.0.8 a bignum's digits lie in the same object. */
static const char *number_type(const struct heap_object *object, uintptr_t header)
{
	const uintptr_t kind = header >> 8;
	if (kind >= sizeof numbers / sizeof *numbers)
		return NULL;
	return named_if(has_words(object, numbers[kind].words) ||
	                        (kind == BIGNUM && holds_own_data(object, BIGNUM_WORDS)),
	                numbers[kind].name);
}

static const char *pointer_free_type(const struct heap_object *object, uintptr_t header)
{
	const uintptr_t length = object->words[1];
	const size_t start = 2 * sizeof header;
	switch (header & CELL_TAG_BITS) {
	case NUMBER:
		return number_type(object, header);
	case STRING_BUFFER:
		return named_if(
		        (header & ~(uintptr_t)(WIDE_CHARACTERS | MUTABLE_CHARACTERS)) ==
		                        STRING_BUFFER &&
		                has_size(object,
		                         start + (length + 1) * (header & WIDE_CHARACTERS ? 4 : 1)),
		        "string buffer");
	case BYTEVECTOR:
		return named_if(holds_own_data(object, BYTEVECTOR_WORDS), "bytevector");
	case WEAK_VECTOR:
		return named_if(has_words(object, 1 + (header >> 8)), "weak-vector");
	default:
		return NULL;
	}
}

static const char *cell_type(const struct heap_object *object, uintptr_t header)
{
	const struct cell *cell = &cells[header & CELL_TAG_BITS];
	switch (header & CELL_TAG_BITS) {
	case NUMBER:
		return number_type(object, header);
	case BYTEVECTOR: /* Its bytes lie elsewhere. */
		return named_if(!(header >> 32) && has_words(object, BYTEVECTOR_WORDS),
		                "bytevector");
	case VECTOR:
		return named_if(has_words(object, 1 + (header >> 8)), "vector");
	case VALUES:
		return named_if(has_words(object, 1 + (header >> 8)), "values");
	case SYNTAX:
		return named_if(header == SYNTAX &&
		                        has_words(object, release_of(object->reader)->syntax),
		                "syntax");
	case PROGRAM:
		return named_if(has_words(object, 2 + (header >> 16)), "closure");
	case SMOB:
		return named_if(!(header >> 32) && object->size <= 4 * sizeof header &&
		                        (has_words(object, 2) || has_words(object, 4)),
		                "smob");
	default:
		return named_if(!(header >> 16) && has_words(object, cell->words), cell->name);
	}
}

/*
 * libguile adds three kinds to libgc: for the entries of weak tables, for smobs that have a mark
 * procedure, and for threads. Only the smobs have a tag. An entry begins with a hash, which can
 * look like any tag.
 */
static const char *private_type(const struct heap_object *object)
{
	const struct target *target = object->reader->target;
	if (target->object_at(target, object->address).kind <= KIND_ATOMIC_UNCOLLECTABLE)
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
	return word & IMMEDIATE ? !(word >> 32) : word >= TARGET_PAGE && !(word >> ADDRESS_BITS);
}

/* No Scheme value is 0, so a pair with a zero word is unfinished. */
static inline const char *scanned_type(const struct heap_object *object, uintptr_t header)
{
	if (!(header & 1))
		return object->size == 2 * sizeof header && header && object->words[1]
		               ? pair
		               : type_not_yet;
	return (header & TAG_BITS) == TAG_STRUCT ? struct_type(object, header)
	                                         : cell_type(object, header);
}

/* Outside a batch, an object may also be a plain buffer, or of one of libguile's own kinds. */
static __attribute__((noinline)) const char *single_type(const struct heap_object *object)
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

static const char *type_of(const struct heap_object *object)
{
	if (!object->is_in_batch)
		return single_type(object);
	const uintptr_t header = object->words[0];
	if (object->is_atomic)
		return header & 1 ? pointer_free_type(object, header) : type_not_yet;
	return scanned_type(object, header);
}

/* The hash at the start of a weak table's entry fills the whole word. */
static const char *type_in_slot(const struct heap_object *object)
{
	struct heap_object single = *object;
	const uintptr_t header = object->words[0];
	single.form = (header & CELL_TAG_BITS) == SMOB && !(header >> 32) ? FORM_SMOB : FORM_OTHER;
	if (object->is_from_other_allocator && has_words(object, WEAK_ENTRY_WORDS))
		single.size = WEAK_ENTRY_WORDS * sizeof header;
	return single_type(&single);
}

static bool is_pair(const struct reader *reader, uintptr_t value)
{
	return value && !(value & TAG_BITS) && !(reader_word(reader, value, 0) & 1) &&
	       reader_word(reader, value, 1);
}

static struct found_name variable_name(struct reader *reader, uintptr_t symbol)
{
	return (struct found_name){symbol_name(reader, symbol), 0};
}

/* The walk has a limit, because another thread may be changing the list. */
static void label_bucket(struct reader *reader, uintptr_t list, labeler *put)
{
	enum { LONGEST_BUCKET = 1000 };
	for (int i = 0; i < LONGEST_BUCKET && is_pair(reader, list);
	     i++, list = reader_word(reader, list, 1)) {
		const uintptr_t entry = reader_word(reader, list, 0),
		                variable = reader_word(reader, entry, 1);
		const char *name = has_tag(reader, variable, VARIABLE)
		                           ? reader_cached(reader, reader_word(reader, entry, 0),
		                                           variable_name)
		                                     .name
		                           : NULL;
		if (name)
			put(variable, LABEL_VARIABLE, name);
	}
}

/* A Scheme module's first field is a hash table from symbols to variables. */
static void label(const struct heap_object *object, labeler *put)
{
	struct reader *reader = object->reader;
	const uintptr_t *words = object->words;
	const char *type = (*words & TAG_BITS) == TAG_STRUCT ? struct_type(object, *words) : NULL;
	if (!type || strcmp(type, "module") != 0)
		return;
	const uintptr_t table = words[release_of(reader)->header];
	if (!has_tag(reader, table, HASH_TABLE))
		return;
	const uintptr_t buckets = reader_word(reader, table, 1);
	const struct target *target = reader->target;
	const uintptr_t count =
	        has_tag(reader, buckets, VECTOR) ? reader_word(reader, buckets, 0) >> 8 : 0;
	/* A heap that is read from outside may be damaged. */
	if (object->is_slot && count > target->object_at(target, buckets).size / sizeof count)
		return;
	for (uintptr_t i = count; i > 0; i--)
		label_bucket(reader, reader_word(reader, buckets, (long)i), put);
}

const struct language objects_of_guile = {"Guile",
                                          is_in,
                                          is_known,
                                          form_of,
                                          .generates_code = true,
                                          .type_of = type_of,
                                          .type_in_slot = type_in_slot,
                                          .label = label};
