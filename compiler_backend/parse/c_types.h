/*
 * Infers the type of an allocation from the C around it. It recognises the usual ways of writing an
 * allocation and gives up on the others, whose objects are then named by their site.
 */
#ifndef GCLIFE_C_TYPES_H
#define GCLIFE_C_TYPES_H

#include "c_functions.h"
#include "shape_table.h"

/*
 * Returns the type as written, or null. `extent` says whether the object is one value or an array.
 * `size` is the first token of the size argument, or null.
 */
char *c_type_allocated(const struct function *function, const struct token *allocator,
                       const struct token *size, enum extent *extent);
/* Returns the token after an operand such as `*p->next[1]`. */
const struct token *c_unary_end(const struct token *token);

#endif
