/*
 * What the files that read Guile share. They support Guile 2.2 and 3.0.
 *
 *   guile.c         the types of objects, and the table of releases
 *   guile_values.c  symbols, hash tables and libguile's static variables
 *   guile_code.c    the procedure and the line at an address in compiled Scheme
 *   guile_frames.c  the frames of the virtual machine
 *   guile_eval.c    the names of the procedures that `eval` makes
 *   guile_calls.c   which of those each frame belongs to
 *   guile_labels.c  the names of variables, fields and closures in a snapshot
 */
#ifndef GCLIFE_INSPECT_GUILE_H
#define GCLIFE_INSPECT_GUILE_H

#include "language.h"

enum { GUILE_WORD = sizeof(uintptr_t) };

/* The low bits of an object's first word are its tag. They are part of libguile's ABI. */
enum { TAG_STRUCT = 1, TAG_BITS = 7, CELL_TAG_BITS = 0x7f };

enum {
	TAG_SYMBOL = 0x05,
	TAG_VARIABLE = 0x07,
	TAG_VECTOR = 0x0d,
	TAG_WEAK_VECTOR = 0x0f,
	TAG_NUMBER = 0x17,
	TAG_HASH_TABLE = 0x1d,
	TAG_FLUID = 0x25,
	TAG_STRING_BUFFER = 0x27,
	TAG_SYNTAX = 0x3d,
	TAG_VALUES = 0x3f,
	TAG_PROGRAM = 0x45,
	TAG_BYTEVECTOR = 0x4d,
	TAG_WEAK_TABLE = 0x57,
	TAG_SMOB = 0x77,
	WIDE_CHARACTERS = 0x400,
	MUTABLE_CHARACTERS = 0x800,
};

enum { GUILE_FALSE = 0x4, GUILE_UNSPECIFIED = 0x804 };

/* A closure has its tag and its number of free variables, its code, and then those variables. */
enum { CLOSURE_CODE = 1, CLOSURE_FREE = 2, CLOSURE_COUNT_SHIFT = 16 };

/* Everything that differs between releases. Offsets and sizes are in words. */
struct guile_release {
	const char *library;
	/*
	 * A structure's first word points to the start of its vtable in Guile 3.0, and to the
	 * vtable's fields in Guile 2.2.
	 */
	long header;          /* of a structure, before its fields */
	long to_fields;       /* from where a structure's first word leads */
	long name, fields;    /* among a vtable's fields */
	size_t float_padding; /* after the tag of a flonum or a complex number */
	size_t syntax;        /* the size of a syntax object */
	struct {
		long handle, pthread, dynamic_state, vm;
		bool points_to_vm; /* and does not contain it */
	} thread;
	struct {
		long size, bottom, top; /* of the stack. Before them come `ip`, `sp` and `fp`. */
	} vm;
	/* From a frame pointer up to the return address. The distance to the next frame follows. */
	long return_address;
};

static inline const struct guile_release *guile_release(const struct reader *reader)
{
	return reader->release;
}

enum { MOST_WEAK_TABLES = 32 };

/* The reader's state. */
struct guile {
	struct target_module module;
	uintptr_t start, end;  /* of libguile */
	uintptr_t smobs, name; /* the addresses of scm_smobs and scm_sym_name, or 0 */
	size_t smob_size;      /* of an element of scm_smobs */
	const char *smob_names[256];
	/* The address of the static variable that lists the images, or 0 until it is found. */
	uintptr_t image_table;
	/* libguile's static weak tables, and the one among them with the properties of procedures.
	 */
	uintptr_t weak_tables[MOST_WEAK_TABLES], property_table;
	size_t weak_table_count;
	bool has_weak_tables;
	struct guile_image *images;
	char *spare, *spare_end; /* memory for the images */
};

static inline struct guile *guile_state(const struct reader *reader)
{
	return reader->state;
}

static inline bool guile_contains(const struct reader *reader, uintptr_t address)
{
	return address >= guile_state(reader)->start && address < guile_state(reader)->end;
}

/* guile_values.c */

static inline bool guile_is_address(uintptr_t value)
{
	return value >= TARGET_PAGE && !(value & TAG_BITS);
}

bool guile_has_tag(const struct reader *reader, uintptr_t value, uintptr_t tag);
bool guile_is_pair(const struct reader *reader, uintptr_t value);
/* Returns null if the value is no symbol. */
const char *guile_symbol_name(const struct reader *reader, uintptr_t symbol);
/* Returns the address of the fields of the vtable that a structure's first word points to. */
uintptr_t guile_vtable_fields(const struct reader *reader, uintptr_t header);
/* Returns a vtable's name and its instances' number of fields, or no name if it is no vtable. */
struct found_name guile_read_vtable(struct reader *reader, uintptr_t fields);
/* Returns the name of the type of a smob with this first word, or null. */
const char *guile_smob_name(const struct reader *reader, uintptr_t header);

enum { WEAK_NEXT = 1, WEAK_KEY, WEAK_VALUE, WEAK_ENTRY_WORDS };

struct guile_weak_table {
	uintptr_t buckets, count; /* both are 0 if the value is no weak table */
	bool has_weak_keys;       /* and strong values */
};

struct guile_weak_table guile_weak_table(const struct reader *reader, uintptr_t value);
/* These return the entry that hashq-ref would find in a weak table or in a hash table, or 0. */
uintptr_t guile_weak_entry(const struct reader *reader, uintptr_t table, uintptr_t key);
uintptr_t guile_hash_entry(const struct reader *reader, uintptr_t table, uintptr_t key);

/* Gets one of libguile's static words. words[-2] to words[2] may be read. */
typedef bool guile_static_test(struct reader *reader, const uintptr_t *words, uintptr_t data);
/* Returns the address of the first static word after `after` that passes the test, or 0. */
uintptr_t guile_find_static(struct reader *reader, uintptr_t after, guile_static_test *test,
                            uintptr_t data);

/* guile_code.c */

/*
 * Fills in the place of an address in compiled Scheme. Returns the address at which its procedure
 * starts, or 0 if it is not in compiled Scheme.
 */
uintptr_t guile_place_of(struct reader *reader, uintptr_t address, struct source_place *place);

/* guile_eval.c */

/* Whether a place is in the evaluator. */
bool guile_is_eval(const struct source_place *place);
/*
 * Returns the index among a closure's words of the body of an evaluated procedure, or 0 if the
 * closure is only a part of an expression. The closure's code must be the evaluator's.
 */
unsigned guile_eval_body(const struct reader *reader, uintptr_t closure);
/* Returns the name of an evaluated procedure, or null. */
const char *guile_eval_name(struct reader *reader, uintptr_t closure);

/* guile_frames.c and guile_labels.c */

uintptr_t guile_next_frame(struct frame_walk *walk);
bool guile_passes_over(const struct reader *reader, uintptr_t *of_thread);
uintptr_t guile_site_key(const struct reader *reader, uintptr_t *of_thread);
void guile_describe_frame(struct reader *reader, uintptr_t key, struct source_place *place);
void guile_label(const struct heap_object *object, labeler *put);

#endif
