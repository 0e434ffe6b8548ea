/*
 * Decides when --heap takes snapshots, so that one of them is close to the peak of the live heap. A
 * snapshot is taken whenever marking finds a fifth more bytes than the largest snapshot so far has.
 * The sizes of all snapshots then add up to at most six times the size of the last.
 */
#ifndef GCLIFE_GROWTH_H
#define GCLIFE_GROWTH_H

#include "base/runtime.h"

/* The next four functions need libgc's lock. */

/* Call this as a collection starts. Returns false if the heap cannot have grown enough. */
bool growth_may_be_due(void);
/* Call these two after marking. The second returns true if a snapshot is due. */
uint64_t growth_count_marked(void);
bool growth_note_measurement(uint64_t marked_bytes);
void growth_note_snapshot(uint64_t bytes);

/*
 * libgc's own collections may be too far apart to catch the peak, as when the heap only grows or is
 * large from the start. growth_wants_measurement() returns true when a copy of the process should
 * mark the heap. growth_claim_measurement() then returns true in only one thread. If that thread
 * fails, the next try comes once the program has allocated a quarter more.
 */
bool growth_wants_measurement(void);
bool growth_claim_measurement(void);
/* Whether a measurement has been wanted for so long that the peak may have been missed. */
bool growth_is_overdue(void);

#endif
