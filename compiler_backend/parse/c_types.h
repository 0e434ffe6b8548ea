/*
 * Reads the type of an allocation from the C around it. This is no type checker: it knows the
 * usual ways of writing one, and gives up on the others, which the site then names.
 */
#ifndef GCLIFE_C_TYPES_H
#define GCLIFE_C_TYPES_H

#include "c_functions.h"
#include "shape_table.h"

/*
 * The type as written, or null, and how many of it there are. `size` is the first token of the size
 * argument, or null.
 */
char *c_type_allocated(const struct function *function, const struct token *allocator,
                       const struct token *size, enum extent *extent);
/* Returns the token after an operand such as `*p->next[1]`. */
const struct token *c_unary_end(const struct token *token);

#endif
