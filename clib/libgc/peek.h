/* Reads the program's memory where an address may be wrong, or a page may be protected. */
#ifndef GCLIFE_PEEK_H
#define GCLIFE_PEEK_H

#include "base/runtime.h"

/*
 * The smallest page size. A program may protect whole pages within a large object, for example to
 * give a coroutine's stack a guard page.
 */
enum { PEEK_PAGE = 4096 };

/* Copies bytes from an address. Returns false if they are unreadable, and never faults. */
bool peek(uintptr_t address, void *into, size_t size);

#endif
