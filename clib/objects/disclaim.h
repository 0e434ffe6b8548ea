/*
 * Finds the deaths of objects whose kind has a disclaim procedure from the program.
 *
 * libgc calls that procedure for each unmarked object as it sweeps, which may be long after the
 * collection, and the procedure may keep the object alive. Such an object therefore dies only when
 * its procedure releases it, and the mark check skips it.
 */
#ifndef GCLIFE_DISCLAIM_H
#define GCLIFE_DISCLAIM_H

#include "libgc/libgc.h"

/* Returns the procedure to register with libgc in place of `procedure`. */
GC_disclaim_proc disclaim_wrap(int kind, GC_disclaim_proc procedure);
/*
 * Notes that libgc is about to register its own disclaim procedure. If libgc was linked with
 * -Bsymbolic, that registration bypasses gclife's hook, and the procedure is not wrapped.
 */
void disclaim_expect_libgcs(void);
/*
 * Returns true if every disclaim procedure is wrapped. Only then can gclife keep the last
 * collection from calling any of them.
 */
bool disclaim_wraps_all(void);

enum disclaim_verdict { DISCLAIM_RELEASES, DISCLAIM_KEEPS, DISCLAIM_UNKNOWN };

/*
 * Predicts, from the procedure's answers so far, whether it would keep the unmarked object in this
 * ledger entry. Needs the records lock.
 */
enum disclaim_verdict disclaim_foresee(uintptr_t entry);

#endif
