/* Reading a program's memory where an address may be wrong, or a page protected. */
#ifndef GCLIFE_PEEK_H
#define GCLIFE_PEEK_H

#include "base/runtime.h"

/* The smallest. A program may protect the pages of an object that has whole ones, as of a stack. */
enum { PEEK_PAGE = 4096 };

/* False if it cannot be read. */
bool peek(uintptr_t address, void *into, size_t size);

#endif
