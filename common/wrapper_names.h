/*
 * Recognises allocator wrappers by name, for the rewriter and for the reader of debug information.
 */
#ifndef GCLIFE_WRAPPER_NAMES_H
#define GCLIFE_WRAPPER_NAMES_H

#include <stdbool.h>

/* Returns true for a name such as xmalloc, my_realloc or str_dup. */
bool wrapper_is_named_so(const char *function);
/* These return whether an integer parameter's type or name suggests a size. */
bool wrapper_is_size_type(const char *type);
bool wrapper_is_size_name(const char *parameter);

#endif
