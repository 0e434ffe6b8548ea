/*
 * Recognises allocator wrappers in C, such as xmalloc. A wrapper returns as many bytes as its
 * caller asks for, and gets them from libgc or from another wrapper. A caller may see only the
 * declaration, so it can only suspect that a function is a wrapper.
 */
#ifndef GCLIFE_C_WRAPPERS_H
#define GCLIFE_C_WRAPPERS_H

#include "c_functions.h"

/* Returns the set of names of the functions that are declared like a wrapper. Free the set. */
GHashTable *c_wrappers_suspected(const struct tokens *tokens);
/* Whether a suspected wrapper returns this call's result, with a size that its caller chose. */
bool c_wrappers_passes_on(const struct function *function, const struct token *callee);

#endif
