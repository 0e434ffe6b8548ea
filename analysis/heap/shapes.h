/*
 * A shape is the declared layout of an object or a variable: which words are pointers, and to what.
 */
#ifndef GCLIFE_SHAPES_H
#define GCLIFE_SHAPES_H

#include "shape_table.h"

#include <glib.h>
#include <stdbool.h>

enum shape_kind { SHAPE_NUMBER, SHAPE_POINTER, SHAPE_ARRAY, SHAPE_RECORD, SHAPE_DEFERRED };

/* A null pointer stands for an unknown shape. */
struct shape {
	enum shape_kind kind;
	const char *name;    /* of a record; may be null */
	uint64_t size;       /* of a record, or of an array's element */
	struct shape *inner; /* what it points to, its element, or what was deferred */
	GArray *fields;
	const char *number_name; /* such as `double`; only DWARF gives it, with `size` */
	enum number_form number_form;
	/* For a deferred shape: finds the real shape when that is first needed. */
	struct shape *(*find)(const struct shape *deferred);
	void *finder, *key;
};

struct field {
	const char *name; /* empty for an anonymous structure or union */
	uint64_t offset, size;
	struct shape *shape;
};

/* A name that a program has for a shape, which may be that of a typedef. */
struct declared_type {
	const char *name;
	struct shape *shape;
	/* A noted type is one that the rewriter has seen an allocation of. */
	enum { DECLARED_IN_C, DECLARED_IN_CXX, DECLARED_NOTED } origin;
};

/* The pool owns its shapes. */
GPtrArray *shape_pool_new(void);
struct shape *shape_new(GPtrArray *pool, struct shape shape);
/* Resolves a deferred shape, and returns any other shape unchanged. */
struct shape *shape_found(struct shape *shape);
bool shape_is_pointer_free(struct shape *shape);
/* Returns the size of one element in an array of this shape, or 0 if that is unknown. */
uint64_t shape_stride(const struct shape *shape);

/* How to read an object: as one instance of a shape, or as an array of them. */
struct view {
	struct shape *shape;
	bool is_array;
	bool is_guess; /* it may be a larger record instead, so no word is surely a number */
};

struct word {
	enum { WORD_UNKNOWN, WORD_POINTER, WORD_NUMBER } kind;
	char *name; /* such as `slots[].next` or `a|b`, or null; the caller frees it */
	struct shape *target;
	/* The word lies in plain data, so it probably holds no pointer. But bytes may hold
	 * anything. */
	bool is_data;
};

/*
 * Describes the word at an offset. In a union it prefers a pointer to `likely`, then any pointer.
 */
struct word view_word(struct view view, uint64_t offset, const struct shape *likely);
/* Maps an offset to an equivalent one, so that all the elements of an array share their offsets. */
uint64_t view_fold(struct view view, uint64_t offset);

#endif
