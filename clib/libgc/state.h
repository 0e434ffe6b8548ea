/* Reads the figures that libgc's rules for collecting and growing use. It needs libgc's lock. */
#ifndef GCLIFE_STATE_H
#define GCLIFE_STATE_H

#include "base/collection_figures.h"
#include "libgc.h"

/* Call this before marking starts, while libgc still has its counts for the last interval. */
void state_read_before(struct collector_state *state);
/* Call this at the end of a collection. */
void state_read_after(struct collector_state *state);

/* The hooks call these two as the program sizes its heap. They need no lock. */
void state_note_expansion_by(const void *caller);
void state_note_maximum(uint64_t bytes);

#endif
