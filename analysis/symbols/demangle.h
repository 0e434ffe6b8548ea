/* The names in C++ and Crystal symbols, in bounded time and space. */
#ifndef GCLIFE_DEMANGLE_H
#define GCLIFE_DEMANGLE_H

/* Null if it is no C++ symbol. Free it. */
char *demangle(const char *symbol);
/* The same for Crystal: `Store.remember` for `*Store::remember<String, Order>:Session`. */
char *demangle_crystal(const char *symbol);
/* `Store::@@cache`, or null if it is no class variable. */
char *demangle_crystal_variable(const char *symbol);
/* lld cuts a symbol at its `@`, which leaves only the class. Null if it is not such a one. */
char *demangle_mend_crystal(const char *symbol, const char *method);

#endif
