/* What the source says that each word of an object or a variable is. */
#ifndef GCLIFE_SHAPES_H
#define GCLIFE_SHAPES_H

#include "shape_table.h"

#include <glib.h>
#include <stdbool.h>

enum shape_kind { SHAPE_NUMBER, SHAPE_POINTER, SHAPE_ARRAY, SHAPE_RECORD, SHAPE_DEFERRED };

/* Null stands for one that is not known. */
struct shape {
	enum shape_kind kind;
	const char *name;    /* of a record; may be null */
	uint64_t size;       /* of a record, or of an array's element */
	struct shape *inner; /* what it points to, its element, or what was deferred */
	GArray *fields;
	/* Of a deferred one: finds it when it is first needed. */
	struct shape *(*find)(const struct shape *deferred);
	void *finder, *key;
};

struct field {
	const char *name; /* empty for one that only holds others */
	uint64_t offset, size;
	struct shape *shape;
};

/* The pool owns its shapes. */
GPtrArray *shape_pool_new(void);
struct shape *shape_new(GPtrArray *pool, struct shape shape);
/* Itself, unless it was deferred. */
struct shape *shape_found(struct shape *shape);
bool shape_is_pointer_free(struct shape *shape);
/* Of one among many; 0 if that is not known. */
uint64_t shape_stride(const struct shape *shape);

/* An object seen as one of a shape, or as an array of them. */
struct view {
	struct shape *shape;
	bool is_array;
	bool is_guess; /* it may be a larger record instead, so no word is surely a number */
};

struct word {
	enum { WORD_UNKNOWN, WORD_POINTER, WORD_NUMBER } kind;
	char *name; /* such as `slots[].next`, or `a|b` in a union; may be null. Free it */
	struct shape *target;
};

/* Of a union's members, a pointer to `likely` is preferred, and then any pointer. */
struct word view_word(struct view view, uint64_t offset, const struct shape *likely);
/* An offset with the same answer, which is the same for each element of an array. */
uint64_t view_fold(struct view view, uint64_t offset);

#endif
