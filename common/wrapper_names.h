/* What names say of allocator wrappers, for the rewriter and for the reader of debug information.
 */
#ifndef GCLIFE_WRAPPER_NAMES_H
#define GCLIFE_WRAPPER_NAMES_H

#include <stdbool.h>

/* Such as xmalloc, my_realloc or str_dup. */
bool wrapper_is_named_so(const char *function);
/* Of a parameter that is a number. */
bool wrapper_is_size_type(const char *type);
bool wrapper_is_size_name(const char *parameter);

#endif
