/*
 * The last collection of a traced process, after which `alive` means reachable.
 *
 * The program did not ask for this collection, so it must have no effect that the program could
 * see. No finalizer runs, and the program's callbacks are silenced. Every tracked object is marked
 * again once its true mark has been read, so that none is reclaimed and no weak link to one is
 * cleared.
 */
#ifndef GCLIFE_LAST_COLLECTION_H
#define GCLIFE_LAST_COLLECTION_H

#include "base/collection_figures.h"
#include "base/runtime.h"

/*
 * Collects, reports the unreachable objects as dead, and returns WIRE_END_* flags. `may_go_on` says
 * that the program may continue afterwards, as after a failed exec. Call it with no lock held.
 */
uint32_t last_collection_run(bool may_go_on);
/*
 * These are the two halves of last_collection_run(). The first collects, and flags the unreachable
 * objects in the ledger. The second writes their deaths, and needs the records lock.
 */
uint32_t last_collection_mark(bool may_go_on, struct collection *collection);
void last_collection_report(struct collection *collection);

/*
 * Call these before and after a last collection from which the program may continue. The first
 * returns false if the collection could not be undone, in which case it must not be run.
 */
bool last_collection_prepare_undo(void);
void last_collection_undo(void);

#endif
