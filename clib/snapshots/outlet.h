/*
 * Takes a snapshot's packets to the trace.
 *
 * In the program itself these functions write records, and need libgc's lock and the records lock.
 * In a copy of the process they send messages instead, and the program makes the same calls when it
 * receives them. So the program is the only writer of its trace, whichever provider it uses.
 */
#ifndef GCLIFE_OUTLET_H
#define GCLIFE_OUTLET_H

#include "copy.h"
#include "finalizer_cycles.h"

/* Call this after marking. Returns true if the heap has grown enough for a snapshot. */
bool outlet_measure(uint64_t marked_bytes);
/* Starts a snapshot. If it is for growth, it is of the heap that was measured last. */
void outlet_begin(bool is_for_growth);
void outlet_packet(const void *bytes, uint32_t length);
/* Writes the finalizer cycles, which replace any that were written before. */
void outlet_cycles(const struct finalizer_cycles *cycles);
/* Makes sure that the trace has the module of an address. */
void outlet_module(const void *address);
/* Adds bits of enum heap_end to the snapshot that has begun. */
void outlet_add_flags(uint32_t flags);
/* `start` is the time at which the program paused for the snapshot. */
void outlet_end(uint64_t start);

/* Makes the call that a copy has sent. */
void outlet_receive(const struct copy_message *message);

#endif
