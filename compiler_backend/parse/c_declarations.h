/* Finds the declarations of variables, typedefs and members among the tokens of preprocessed C. */
#ifndef GCLIFE_C_DECLARATIONS_H
#define GCLIFE_C_DECLARATIONS_H

#include "c_functions.h"

/* `first` is null for a type that could not be read. An array counts as a pointer. */
struct c_type {
	const struct token *first, *last; /* its specifiers, such as `struct node` */
	int pointers;
	int dimensions; /* how many of those are arrays, which are named by their elements */
	bool is_typedef;
};

/* From where names are looked up. */
struct c_scope {
	const struct function *function;
	const struct token *place;
};

/* The type that this occurrence of a name declares it to have, if it is a declaration. */
struct c_type c_declared_at(const struct token *name);
/* The same for the result of a function, from its name in a declaration or a definition. */
struct c_type c_result_at(const struct token *name);
struct c_type c_read_cast(const struct token *opening);

struct c_type c_find_variable(const struct c_scope *scope, const struct token *name);
struct c_type c_find_typedef(const struct c_scope *scope, const char *name);
struct c_type c_find_member(const struct c_scope *scope, struct c_type aggregate, const char *name);
bool c_starts_type(const struct c_scope *scope, const struct token *token);

/* Tokens as one would write them, without qualifiers. Null for a structure without a name. */
char *c_spell(const struct token *first, const struct token *end);
char *c_type_name(struct c_type type);

#endif
