/*
 * Words that point to objects which have just died, in memory that libgc does not scan.
 *
 * A word counts once. One that pointed to no live object at the last search, or that lay in an object
 * when libgc handed that out, says nothing about whatever is at its address now.
 */
#ifndef GCLIFE_HIDDEN_POINTERS_H
#define GCLIFE_HIDDEN_POINTERS_H

#include "base/runtime.h"

/* While the loader's lock is free. */
void hidden_pointers_start(void);
/* Of an address in a range that is pushed as roots. Needs libgc's lock. */
void hidden_pointers_note_roots(const void *start);

/* These need the records lock. */
void hidden_pointers_note_birth(const void *object);
/* Before the ledger is swept. Needs libgc's lock and its marks too. */
void hidden_pointers_find(const struct collection *collection);

#endif
