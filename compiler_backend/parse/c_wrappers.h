/*
 * Allocator wrappers in C: functions that hand out bytes, as many as their caller says, which they
 * have from libgc or from another wrapper. A caller sees only the declaration, and so can only
 * suspect.
 */
#ifndef GCLIFE_C_WRAPPERS_H
#define GCLIFE_C_WRAPPERS_H

#include "c_functions.h"

/* The names of the functions that are declared as a wrapper would be. Free the set. */
GHashTable *c_wrappers_suspected(const struct tokens *tokens);
/* In such a function: whether it returns what this call gives, and the call's arguments can vary.
 */
bool c_wrappers_passes_on(const struct function *function, const struct token *callee);

#endif
