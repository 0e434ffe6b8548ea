/* Reading a program's names through addresses that may be wrong. Needs the records lock. */
#ifndef GCLIFE_PEEK_NAME_H
#define GCLIFE_PEEK_NAME_H

#include "base/runtime.h"

enum { LONGEST_NAME = 200 };

/*
 * A lasting copy of so many characters, as UTF-8; equal ones have one address. Each has
 * `width` bytes, 1 or 4; with 0 they are bytes of UTF-8 already.
 * Null if they cannot be read, or are no name.
 */
const char *peek_name(uintptr_t address, size_t length, size_t width);
/* The same for one that ends in a 0. */
const char *peek_string(uintptr_t address);

/* A name that an address leads to, and a number that the language keeps with it. */
struct peeked {
	const char *name;
	uintptr_t number;
};
typedef struct peeked peek_finder(uintptr_t key);

/* What `find` gives for an address. A name is remembered until objects may have died. */
struct peeked peek_cached(uintptr_t key, peek_finder *find);

extern HIDDEN _Atomic uint64_t peek_collections;

/* A number that changes whenever objects may have died. It is never 0. */
static inline uint64_t peek_era(void)
{
	return PEEK(peek_collections);
}

/* After each collection. Needs no lock. */
void peek_forget_names(void);

#endif
