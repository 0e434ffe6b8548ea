/* Finds the declarations of variables, typedefs and members among the tokens of preprocessed C. */
#ifndef GCLIFE_C_DECLARATIONS_H
#define GCLIFE_C_DECLARATIONS_H

#include "c_functions.h"

/* `first` is null for a type that could not be read. An array counts as a pointer. */
struct c_type {
	const struct token *first, *last; /* its specifiers, such as `struct node` */
	int pointers;
	int dimensions; /* how many of the pointers are arrays */
	bool is_typedef;
};

/* The point in the code from which names are looked up. */
struct c_scope {
	const struct function *function;
	const struct token *place;
};

/* Returns the declared type, if this occurrence of the name is its declaration. */
struct c_type c_declared_at(const struct token *name);
/* Returns a function's result type, given its name in a declaration or a definition. */
struct c_type c_result_at(const struct token *name);
struct c_type c_read_cast(const struct token *opening);

struct c_type c_find_variable(const struct c_scope *scope, const struct token *name);
struct c_type c_find_typedef(const struct c_scope *scope, const char *name);
struct c_type c_find_member(const struct c_scope *scope, struct c_type aggregate, const char *name);
bool c_starts_type(const struct c_scope *scope, const struct token *token);

/* Returns the tokens as a type's name, without qualifiers. Null for an anonymous structure. */
char *c_spell(const struct token *first, const struct token *end);
char *c_type_name(struct c_type type);

#endif
