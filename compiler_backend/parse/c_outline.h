/*
 * Parses the types and variables that a C file declares outside its functions, in enough detail to
 * tell pointers from numbers. A declaration that cannot be parsed is left out.
 */
#ifndef GCLIFE_C_OUTLINE_H
#define GCLIFE_C_OUTLINE_H

#include "c_functions.h"
#include "shape_table.h"

enum form {
	FORM_OPAQUE,  /* void, a function, or an atomic structure */
	FORM_FOREIGN, /* from a header that was not read, or typeof: only the compiler knows */
	FORM_NUMBER,
	FORM_POINTER,
	FORM_ARRAY,
	FORM_RECORD,
};

struct outline_type {
	enum form form;
	enum number_form number_form;
	const char *number_words;   /* the keywords that spell a number; null for any other type */
	struct outline_type *inner; /* of a pointer or an array */
	bool is_open;               /* an array without a length */
	const char *tag;            /* such as `struct node` */
	const char *name;           /* the tag, or else the first typedef's name; may be null */
	/* Null for an incomplete type. It includes the members of anonymous members. */
	GArray *members;
	const struct token *body; /* the brace that opens a record's definition, or null */
	unsigned row;             /* for shape_writer.c */
};

struct declared {
	const struct token *name;
	struct outline_type *type;
	bool is_extern, is_initialised;
};

struct outline {
	GPtrArray *pool;
	GHashTable *types; /* by tag or typedef */
	GArray *variables;
	GStringChunk *texts;
};

struct outline outline_read(const struct tokens *tokens, const GArray *functions);
void outline_clear(struct outline *outline);
/* Looks up a type such as `struct node *`. Null unless it is a known name followed by stars. */
struct outline_type *outline_type_spelt(struct outline *outline, const char *spelling);

#endif
