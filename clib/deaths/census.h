/*
 * The last collection of a traced process, which makes `alive` mean reachable.
 *
 * The program did not ask for it, so it must have no effect that the program could show: no
 * finalizer runs, no hook is called, and every tracked object is marked again once its true mark
 * has been read, so that none is reclaimed and no weak link to one is cleared.
 */
#ifndef GCLIFE_CENSUS_H
#define GCLIFE_CENSUS_H

#include "provider.h"

/* Reports the unreachable objects as dead, and gives WIRE_END_* flags. Hold no lock. */
uint32_t census_take(bool may_go_on);
/* Its two halves. The first flags them in the ledger; the second needs the records lock. */
uint32_t census_mark(bool may_go_on, struct collection *collection);
void census_report(struct collection *collection);

/*
 * Where libgc takes this thread's stack to end, or 0 on a signal stack or a fibre's, from which it
 * would scan across the gap to the thread's own. Hold no lock.
 */
uintptr_t census_stack_bottom(void);

#endif
