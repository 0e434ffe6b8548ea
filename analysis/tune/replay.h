/*
 * Replays a recording through libgc's rules for collecting and for growing the heap.
 *
 * When a request finds no room, libgc collects if enough has been allocated since the last
 * collection, and otherwise grows the heap. "Enough" depends on the bytes in use, the roots and the
 * divisor. The demand has those figures at some positions, and the replay interpolates them.
 *
 * Chance has a part in the result. A heap that only just fills grows by a whole step, and whether a
 * large request finds adjoining blocks depends on where the survivors lie. So a range comes from
 * several replays, each with other luck.
 */
#ifndef GCLIFE_REPLAY_H
#define GCLIFE_REPLAY_H

#include "demand.h"

struct prediction {
	struct gc_settings settings; /* those that differ from the observed ones */
	struct gc_costs outcome;     /* the likely one */
	struct gc_costs least, most; /* these equal `outcome` until replay_widen() is called */
	bool runs_out;               /* of memory, at the maximum */
	/*
	 * The maximum is below the observed heap, all of which may have been live between
	 * collections. Or the heap reaches a maximum that the program sets, at which libgc gives up
	 * without another collection.
	 */
	bool may_run_out;
};

/*
 * Settings that are 0 keep their observed values. `is_as_observed` also replays the collections
 * that gclife forced, which a run without gclife would not have.
 */
struct prediction replay_run(const struct demand *demand, struct gc_settings settings,
                             bool is_as_observed);
/* Finds the range of a prediction from replay_run(). It takes six times as long as that did. */
void replay_widen(const struct demand *demand, struct prediction *prediction, bool is_as_observed);

#endif
