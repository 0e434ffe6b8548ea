/*
 * Guile 2.2 and 3.0, whose tags are part of libguile's ABI. The low bits of an object's first word
 * are its tag, and a pair has no tag. libguile also takes plain buffers from libgc, so an object
 * gets a type only if its size, its kind and its other words agree with its tag.
 *
 * An object may fail that test because another thread has only half written it. That happens only
 * in pointer-free memory. Other memory is cleared, and its first word is enough to give the type.
 */
#include "guile.h"

#include "inspect/object_layout.h"

#include <elf.h>

enum form { FORM_OTHER, FORM_SMOB };
enum {
	GRANULE = 16,
	BIGNUM = 1,
	FLONUM,
	COMPLEX,
	FRACTION,
	BIGNUM_WORDS = 3,
	BYTEVECTOR_WORDS = 4
};

/* guile_frames.c and guile_labels.c prove the layout of a thread before they rely on it. */
static const struct guile_release releases[] = {
        {"libguile-3.0.so.1", .header = 1, .to_fields = 1, .name = 4, .fields = 5, .syntax = 5,
         .thread = {.handle = 51, .pthread = 52, .dynamic_state = 64, .vm = 1},
         .vm = {.size = 5, .bottom = 6, .top = 11}, .return_address = 1},
        {"libguile-2.2.so.1", .header = 2, .to_fields = 0, .name = 5, .fields = 6, .syntax = 4,
         .float_padding = 1,
         .thread = {.handle = 1, .pthread = 2, .dynamic_state = 16, .vm = 24, .points_to_vm = true},
         .vm = {.size = 6, .bottom = 7, .top = 8}, .return_address = 0}};

static const char pair[] = "pair";

struct cell {
	const char *name;
	size_t words;
};

static const struct cell cells[CELL_TAG_BITS + 1] = {
        [TAG_SYMBOL] = {"symbol", 4},
        [TAG_VARIABLE] = {"variable", 2},
        [0x15] = {"string", 4},
        [TAG_HASH_TABLE] = {"hash-table", 4},
        [0x1f] = {"pointer", 2},
        [TAG_FLUID] = {"fluid", 2},
        [0x2d] = {"dynamic-state", 2},
        [0x2f] = {"frame", 2},
        [0x35] = {"keyword", 2},
        [0x37] = {"atomic-box", 2},
        [0x47] = {"continuation", 2},
        [0x55] = {"weak-set", 2},
        [TAG_WEAK_TABLE] = {"weak-table", 2},
};

/* The index is the byte above the tag. */
static const struct cell numbers[] = {[BIGNUM] = {"bignum", BIGNUM_WORDS},
                                      [FLONUM] = {"flonum", 2},
                                      [COMPLEX] = {"complex", 3},
                                      [FRACTION] = {"fraction", 4}};

static bool is_in(const struct target *target, const struct target_module *module)
{
	return has_prefix(module_soname(target, module), "libguile-");
}

/* An executable that uses one of libguile's variables has its own copy, which is the one in use. */
static struct module_symbol variable_named(const struct target *target,
                                           const struct target_module *module, const char *name)
{
	struct target_module executable;
	const struct module_symbol copy = target->module_numbered(target, 0, &executable)
	                                          ? module_symbol(target, &executable, name)
	                                          : (struct module_symbol){0};
	return copy.address ? copy : module_symbol(target, module, name);
}

static void read_module(const struct reader *reader, const struct target_module *module)
{
	const struct target *target = reader->target;
	const struct module_symbol smobs = variable_named(target, module, "scm_smobs");
	struct guile *guile = guile_state(reader);
	guile->module = *module;
	guile->smobs = smobs.address;
	guile->smob_size = smobs.size / (sizeof guile->smob_names / sizeof *guile->smob_names);
	guile->name = variable_named(target, module, "scm_sym_name").address;
	guile->start = guile->end = module->bias;
	Elf64_Phdr segment;
	for (size_t i = 0; i < module->segment_count; i++)
		if (target->read(target, module->segments + i * sizeof segment, &segment,
		                 sizeof segment) &&
		    segment.p_type == PT_LOAD)
			guile->end = module->bias + segment.p_vaddr + segment.p_memsz;
}

/* If a process has two releases of libguile, only the first one that allocates is read. */
static bool is_known(struct reader *reader, const struct target_module *module)
{
	const char *library = module_soname(reader->target, module);
	if (reader->release)
		return strcmp(library, guile_release(reader)->library) == 0;
	for (size_t i = 0; i < sizeof releases / sizeof *releases; i++)
		if (strcmp(library, releases[i].library) == 0 &&
		    (reader->state = reader->target->reserve(reader->target, sizeof(struct guile))))
			reader->release = &releases[i];
	if (reader->release)
		read_module(reader, module);
	return reader->release;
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

static __attribute__((noinline)) const char *struct_type(const struct heap_object *object,
                                                         uintptr_t header)
{
	struct reader *reader = object->reader;
	const struct found_name vtable =
	        reader_cached(reader, guile_vtable_fields(reader, header), guile_read_vtable);
	return has_words(object, (size_t)guile_release(reader)->header + vtable.number)
	               ? vtable.name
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
	const size_t padding = kind == FLONUM || kind == COMPLEX
	                               ? guile_release(object->reader)->float_padding
	                               : 0;
	return named_if(has_words(object, numbers[kind].words + padding) ||
	                        (kind == BIGNUM && holds_own_data(object, BIGNUM_WORDS)),
	                numbers[kind].name);
}

static const char *pointer_free_type(const struct heap_object *object, uintptr_t header)
{
	const uintptr_t length = object->words[1];
	const size_t start = 2 * sizeof header;
	switch (header & CELL_TAG_BITS) {
	case TAG_NUMBER:
		return number_type(object, header);
	case TAG_STRING_BUFFER:
		return named_if(
		        (header & ~(uintptr_t)(WIDE_CHARACTERS | MUTABLE_CHARACTERS)) ==
		                        TAG_STRING_BUFFER &&
		                has_size(object,
		                         start + (length + 1) * (header & WIDE_CHARACTERS ? 4 : 1)),
		        "string buffer");
	case TAG_BYTEVECTOR:
		return named_if(holds_own_data(object, BYTEVECTOR_WORDS), "bytevector");
	case TAG_WEAK_VECTOR:
		return named_if(has_words(object, 1 + (header >> 8)), "weak-vector");
	default:
		return NULL;
	}
}

/* A smob's type has the name that its C code has registered. */
static const char *smob_type(const struct heap_object *object)
{
	const char *name = (object->words[0] & CELL_TAG_BITS) == TAG_SMOB
	                           ? guile_smob_name(object->reader, object->words[0])
	                           : NULL;
	return name ? name : "smob";
}

static const char *cell_type(const struct heap_object *object, uintptr_t header)
{
	const struct cell *cell = &cells[header & CELL_TAG_BITS];
	switch (header & CELL_TAG_BITS) {
	case TAG_NUMBER:
		return number_type(object, header);
	case TAG_BYTEVECTOR: /* Its bytes lie elsewhere. */
		return named_if(!(header >> 32) && has_words(object, BYTEVECTOR_WORDS),
		                "bytevector");
	case TAG_VECTOR:
		return named_if(has_words(object, 1 + (header >> 8)), "vector");
	case TAG_VALUES:
		return named_if(has_words(object, 1 + (header >> 8)), "values");
	case TAG_SYNTAX:
		return named_if(header == TAG_SYNTAX &&
		                        has_words(object, guile_release(object->reader)->syntax),
		                "syntax");
	case TAG_PROGRAM:
		return named_if(has_words(object, 2 + (header >> 16)), "closure");
	case TAG_SMOB:
		return named_if(!(header >> 32) && object->size <= 4 * sizeof header &&
		                        (has_words(object, 2) || has_words(object, 4)),
		                smob_type(object));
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
	if (object->form != FORM_SMOB)
		return "weak-table entry";
	return object->words[0] ? smob_type(object) : type_not_yet;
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
	single.form =
	        (header & CELL_TAG_BITS) == TAG_SMOB && !(header >> 32) ? FORM_SMOB : FORM_OTHER;
	if (object->is_from_other_allocator && has_words(object, WEAK_ENTRY_WORDS))
		single.size = WEAK_ENTRY_WORDS * sizeof header;
	return single_type(&single);
}

const struct language objects_of_guile = {"Guile",
                                          is_in,
                                          is_known,
                                          form_of,
                                          .generates_code = true,
                                          .type_of = type_of,
                                          .type_in_slot = type_in_slot,
                                          .label = guile_label,
                                          .next_frame = guile_next_frame,
                                          .site_key = guile_site_key,
                                          .passes_over = guile_passes_over,
                                          .describe_frame = guile_describe_frame};
