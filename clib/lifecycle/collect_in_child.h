/*
 * The last collection before a core dump, which must show the heap as it was. A copy of the process
 * collects in its place, and says which objects it reached.
 */
#ifndef GCLIFE_COLLECT_IN_CHILD_H
#define GCLIFE_COLLECT_IN_CHILD_H

#include "base/runtime.h"

/* As last_collection_run(). There is none if the program has other threads, which a copy would
 * lack. */
uint32_t collect_in_child(void);

#endif
