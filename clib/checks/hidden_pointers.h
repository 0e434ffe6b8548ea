/*
 * Words that point to objects which have just died, in memory that libgc does not scan.
 *
 * A word counts once. One that pointed to no live object at the last search says nothing about
 * whatever is at its address now.
 */
#ifndef GCLIFE_HIDDEN_POINTERS_H
#define GCLIFE_HIDDEN_POINTERS_H

#include "base/runtime.h"

/* Before any dlopen. What such a library keeps for each thread comes from malloc. */
void hidden_pointers_start(void);
/* When the process has entered a sandbox, or has failed to. */
void hidden_pointers_note_sandbox(void);
/* Of an address in a range that is pushed as roots. Needs libgc's lock. */
void hidden_pointers_note_roots(const void *start);
/* Of code in a mark procedure. It may run in any of libgc's threads. */
void hidden_pointers_note_marker(const void *code);

/* These need the records lock. */
/* Clears the addresses that earlier objects left in an atomic one, past what libgc has written. */
void hidden_pointers_prepare_object(void *object, size_t written);
/* Before the ledger is swept. Needs libgc's lock and its marks too. */
void hidden_pointers_find(const struct collection *collection);

#endif
