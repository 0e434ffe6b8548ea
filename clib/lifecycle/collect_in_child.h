/*
 * Runs the last collection before a core dump. The dump must show the heap as it was, so a child
 * process collects its own copy of the heap and reports which objects are reachable.
 */
#ifndef GCLIFE_COLLECT_IN_CHILD_H
#define GCLIFE_COLLECT_IN_CHILD_H

#include "base/runtime.h"

/*
 * Has the same effect and result as last_collection_run(). No collection runs if the program has
 * other threads, because the child would not have them.
 */
uint32_t collect_in_child(void);

#endif
