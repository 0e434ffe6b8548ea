/*
 * Rewrites gclife's entries in LD_PRELOAD so that they do no harm to the program that gets them.
 *
 * musl ends a program whose preloaded library needs glibc, but ignores an entry whose file it does
 * not find. glibc expands $LIB in a path, and musl does not, so only glibc finds a path that leads
 * into /$LIB and back out. In that form the entries pass harmlessly through a musl or static
 * program to the programs that it starts. A 32-bit glibc would print an error for the entries, and
 * an old glibc would end the program, so such programs get no entries.
 */
#ifndef GCLIFE_PRELOAD_H
#define GCLIFE_PRELOAD_H

#include "program.h"

#include <stddef.h>

enum preload_form { PRELOAD_PLAIN, PRELOAD_FOR_GLIBC_ONLY, PRELOAD_NONE };

enum preload_form preload_form_for(const struct program *program);
/* The most bytes that preload_rewrite() writes for this list, with the final null byte. */
size_t preload_room(const char *list);
/* Copies the list, with gclife's entries in that form. Returns the address of the null byte. */
char *preload_rewrite(char *out, const char *list, enum preload_form form);

#endif
