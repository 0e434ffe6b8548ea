/* Reading the state of the collector. Needs libgc's lock. */
#ifndef GCLIFE_STATE_H
#define GCLIFE_STATE_H

#include "libgc.h"

/* Before the marking, and before the counts of the last interval are cleared. */
void state_read_before(struct collector_state *state);
/* At the end of a collection. */
void state_read_after(struct collector_state *state);

#endif
