/*
 * The last collection of a traced process, which makes `alive` mean reachable.
 *
 * The program did not ask for it, so it must have no effect that the program could show: no
 * finalizer runs, no hook is called, and every tracked object is marked again once its true mark
 * has been read, so that none is reclaimed and no weak link to one is cleared.
 */
#ifndef GCLIFE_LAST_COLLECTION_H
#define GCLIFE_LAST_COLLECTION_H

#include "base/runtime.h"

/* Reports the unreachable objects as dead, and gives WIRE_END_* flags. Hold no lock. */
uint32_t last_collection_run(bool may_go_on);
/* Its two halves. The first flags them in the ledger; the second needs the records lock. */
uint32_t last_collection_mark(bool may_go_on, struct collection *collection);
void last_collection_report(struct collection *collection);

/* Around one from which the program may go on. The first is false if it could not be undone. */
bool last_collection_prepare_undo(void);
void last_collection_undo(void);

#endif
