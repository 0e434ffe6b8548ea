/*
 * The types that a program declares. Each source file has its own shape for a type, and a file may
 * describe it both in DWARF and in gclife's tables. A layout stands for all those shapes.
 */
#ifndef GCLIFE_LAYOUTS_H
#define GCLIFE_LAYOUTS_H

#include "heap/shapes.h"

/* The layout of a record, a pointer or a number. */
struct layout {
	struct shape *shape;
	const char *key;
	uint64_t size;
	/* A record that ends in a flexible array has the array's offset and its elements' size. */
	uint64_t open_at, open_stride;
	bool is_pointer_free;
	bool is_noted; /* the rewriter has seen the program allocate it */
	const char *noted_name, *typedef_name;
	bool has_several_typedefs;
	GPtrArray *extenders; /* see layouts_extenders() */
	bool has_all_extenders;
};

struct layouts *layouts_new(void);
void layouts_free(struct layouts *layouts);
/* Takes an array of struct declared_type. Call it for all modules before the functions below. */
void layouts_declare(struct layouts *layouts, GArray *types);
bool layouts_are_of_nim(const struct layouts *layouts);

/* Returns null for a shape that says nothing of an object, such as void or char. */
struct layout *layouts_of(struct layouts *layouts, struct shape *shape);
/* Finds a C++ class, or a pointer to one, by any spelling of its name. May return null. */
struct layout *layouts_of_class(struct layouts *layouts, const char *name);
/* Finds the record that a symbol of Nim's run-time type information describes, or returns null. */
struct layout *layouts_of_nim_symbol(struct layouts *layouts, const char *symbol);
/* Takes note of such a symbol. In a build without --trace, these symbols improve the names. */
void layouts_see_nim_symbol(struct layouts *layouts, const char *symbol);

/* Returns the name that a recording gives to one such object, or to an array; or else null. */
const char *layouts_name(struct layouts *layouts, const struct layout *layout, bool is_array);
/*
 * Returns the records to whose start a pointer to this layout may point: those that have it as
 * their first member or base, and those that begin with all of its members.
 */
const GPtrArray *layouts_extenders(struct layouts *layouts, struct layout *layout);

#endif
