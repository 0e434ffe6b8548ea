/* C++ names, in bounded time and space. */
#ifndef GCLIFE_DEMANGLE_H
#define GCLIFE_DEMANGLE_H

/* Null if it is no C++ symbol. Free it. */
char *demangle(const char *symbol);

#endif
