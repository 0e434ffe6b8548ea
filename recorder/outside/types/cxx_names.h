/* The names of C++ types, which compilers spell in several ways in debug information. */
#ifndef GCLIFE_CXX_NAMES_H
#define GCLIFE_CXX_NAMES_H

/* Returns a new string that spells the type as the demangler does, and so as a recording does. */
char *cxx_spelling(const char *name);
/*
 * Returns a new string with an argument of the template that a name ends in, counted from 0.
 * Returns null if there is none, as in the name of a class that is nested in a template.
 */
char *cxx_argument(const char *name, unsigned index);

#endif
