/* Demangles symbols of the Itanium C++ ABI, in bounded time and space. */
#ifndef GCLIFE_DEMANGLE_H
#define GCLIFE_DEMANGLE_H

#include <stdbool.h>

/* Returns a new string, or null if the symbol is not mangled. A huge name is cut short. */
char *demangle(const char *symbol);
bool is_constructor_symbol(const char *symbol);

#endif
