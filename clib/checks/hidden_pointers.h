/*
 * Implements --hidden-pointers. After each collection, it searches memory that libgc does not scan
 * for words that point to objects which have just died. That memory is thread-local storage, memory
 * from malloc() and mmap(), and atomic (pointer-free) objects.
 *
 * Each word is reported at most once. A word that pointed to no live object at the previous search
 * is stale, and says nothing about an object that has since been allocated at that address.
 */
#ifndef GCLIFE_HIDDEN_POINTERS_H
#define GCLIFE_HIDDEN_POINTERS_H

#include "base/collection_figures.h"
#include "base/runtime.h"

/*
 * Finds the thread-local storage of the loaded modules. Call this before any dlopen(). A library
 * that is opened later gets its thread-local storage from malloc(), which is searched anyway.
 */
void hidden_pointers_start(void);
/* Call this when the process enters a sandbox, and again if entering has failed. */
void hidden_pointers_note_sandbox(void);
/* Notes an address in a range that is pushed as roots, and so is scanned. Needs libgc's lock. */
void hidden_pointers_note_roots(const void *start);
/* Notes an address in the code of a mark procedure. Any of libgc's marker threads may call this. */
void hidden_pointers_note_marker(const void *code);

/*
 * If a new object is atomic, clears the addresses that earlier objects left in its memory. The
 * first `written` bytes, which libgc has filled in, are kept. Call this for every new object, since
 * it also tracks the bounds of the heap. Needs the records lock.
 */
void hidden_pointers_prepare_object(void *object, size_t written);
/*
 * Runs the search and writes the results. Call this when the marks are final, before the ledger is
 * swept. Needs libgc's lock and the records lock.
 */
void hidden_pointers_find(const struct collection *collection);

#endif
