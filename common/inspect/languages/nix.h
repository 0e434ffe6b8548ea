/*
 * What the parts of Nix's reader share. nix.c chooses the layout and reads types, nix_objects.c
 * decodes values and sets, nix_evaluator.c
 * finds the evaluator's tables, nix_expressions.c gives the places of expressions, nix_labels.c
 * names fields, and nix_frames.c finds the expressions that are being evaluated.
 */
#ifndef GCLIFE_INSPECT_NIX_H
#define GCLIFE_INSPECT_NIX_H

#include "language.h"

/* The values that point to an environment or to other values, and that have no names for them. */
enum nix_closure { NIX_NO_CLOSURE, NIX_THUNK, NIX_CALL, NIX_FUNCTION };

/* What differs between releases. This is the reader's `release`. */
struct nix_layout {
	/* Names and positions are indexes into the evaluator's tables, and not stored in place. */
	bool has_tables;
	/* A value's type is in the low bits of its two words, and not in a word before them. */
	bool packs_values;
	size_t value_bytes;
	unsigned thunk_type, call_type, function_type;
};

/* What stands for the file of an expression that is not from a file. Nix prints the same. */
#define NIX_STDIN "«stdin»"
#define NIX_STRING "«string»"

enum { NIX_KNOWN_PAGES = 1 << 17, NIX_CLASSES = 64 };

/* The reader's `state`. */
struct nix_state {
	struct target_module module; /* the one that has the evaluator's code */

	/* For nix_evaluator.c. An address is 0 if that table has not been found. */
	uintptr_t evaluator;
	uint64_t era; /* in which the tables were sought */
	uintptr_t symbols, origins;
	size_t symbol_bytes;
	int symbol_form;

	/* For nix_expressions.c. */
	struct nix_class {
		uintptr_t vtable;
		const char *name; /* such as "ExprCall" */
		size_t position;  /* its offset in an expression, or 0 if there is none */
	} classes[NIX_CLASSES];

	/*
	 * For nix.c: the pages of the heap on which small objects with pointers have been
	 * allocated. libgc neither frees nor unmaps a page with an object in use before the next
	 * collection, so until then the runtime can read the page without a system call. `era` is
	 * when the page was last known to have such an object.
	 */
	struct nix_page {
		uintptr_t number;
		uint64_t era;
	} pages[NIX_KNOWN_PAGES];
};

static inline const struct nix_layout *nix_layout(const struct reader *reader)
{
	return reader->release;
}

static inline struct nix_state *nix_state(const struct reader *reader)
{
	return reader->state;
}

/* nix_objects.c */

/* Where the attributes of a set lie. The sizes and offsets are in bytes. */
struct nix_set {
	size_t count, first, stride; /* `stride` is 0 if the object is no set */
	bool has_base;               /* the set is a layer, and its third word is the layer below */
};

/* The object's size may be that of its request or that of its slot, as `is_slot` says. */
struct nix_set nix_read_set(const struct heap_object *object, bool is_slot);
/* Whether an object in a slot of this size, with this first word, is a value that has a type. */
bool nix_is_value(const struct reader *reader, size_t slot, uintptr_t first);
/* Classifies a value, and gives the two addresses in it and the offset of the first. */
enum nix_closure nix_read_closure(const struct reader *reader, const uintptr_t *value,
                                  uintptr_t addresses[2], size_t *offset);

/* nix_evaluator.c */

/* Reads a std::string, and returns it interned, or null. */
const char *nix_string(const struct reader *reader, uintptr_t string);
/* Says which EvalState is running. Without this call, one is sought on the main thread's stack. */
void nix_use_evaluator(struct reader *reader, uintptr_t evaluator);
/* Returns the name of a symbol, which is an index or an address, depending on the layout. */
const char *nix_symbol_name(struct reader *reader, uintptr_t symbol);
/* Fills in the place of an index into the table of positions, if it can. */
void nix_place_of_index(struct reader *reader, uint32_t position, struct source_place *place);
/* Returns the address of the header of a std::map that lies among these words, or 0. */
uintptr_t nix_find_map(const struct reader *reader, uintptr_t address, const uintptr_t *words,
                       size_t count);

/* nix_expressions.c */

/* The indexes of Expr's virtual functions eval() and maybeThunk(). */
enum { NIX_EVAL = 4, NIX_MAYBE_THUNK };

/* Returns null unless the vtable is that of a subclass of Expr. */
const struct nix_class *nix_class_of(struct reader *reader, uintptr_t vtable);
/* Fills in the place of an expression, if it has one. Returns false if it is no expression. */
bool nix_place_of(struct reader *reader, uintptr_t expression, struct source_place *place);
/* Returns the name of the variable or attribute that an ExprLambda was defined as, or null. */
const char *nix_function_name(struct reader *reader, uintptr_t lambda);

/* The members of objects_of_nix that the other files have. */

void nix_label(const struct heap_object *object, labeler *put);
uintptr_t nix_next_frame(struct frame_walk *walk);
void nix_describe_frame(struct reader *reader, uintptr_t key, struct source_place *place);

#endif
