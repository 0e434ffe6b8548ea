/*
 * Kinds with a disclaim procedure of the program's. libgc asks it about each unmarked object as it
 * sweeps, which may be long after the collection, and it may keep the object. So such an object
 * dies when its procedure lets it go, and the mark check leaves it alone.
 */
#ifndef GCLIFE_DISCLAIM_H
#define GCLIFE_DISCLAIM_H

#include "libgc/libgc.h"

/* Gives what to register in its place. */
GC_disclaim_proc disclaim_wrap(int kind, GC_disclaim_proc procedure);
/* libgc is about to register its own, which a build with -Bsymbolic does past the hook. */
void disclaim_expect_libgcs(void);
/* Only then can the last collection keep every procedure from being called. */
bool disclaim_wraps_all(void);

enum disclaim_verdict { DISCLAIM_RELEASES, DISCLAIM_KEEPS, DISCLAIM_UNKNOWN };

/* What would become of an unmarked object, by the answers so far. Needs the records lock. */
enum disclaim_verdict disclaim_foresee(uintptr_t entry);

#endif
