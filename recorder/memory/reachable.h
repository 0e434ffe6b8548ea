/*
 * Finds how much of an idle process's heap its stacks and variables still lead to.
 *
 * libgc learns that only when it collects, which an idle process never does. The process is not
 * stopped, and only the objects that are reached are read. So the work is small when the heap is
 * mostly garbage, and in any other case it is given up.
 *
 * The result can be too low, because registers and the roots that the program has registered are
 * not seen. A reader must check it against the next collection.
 */
#ifndef GCLIFE_MEMORY_REACHABLE_H
#define GCLIFE_MEMORY_REACHABLE_H

#include "division.h"

/*
 * Returns the bytes of the blocks that have a reachable object. Returns 0 if they are more than
 * `most_bytes`, if a thread is running, or if the work would take more than `most_ns` of processor
 * time. The division must have been made, and must have the heap.
 */
uint64_t reachable_bytes(const struct division *division, struct range libgc_arrays,
                         uint64_t most_bytes, int64_t most_ns);

#endif
