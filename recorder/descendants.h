/*
 * Finds the processes that the program leaves behind. gclife does not adopt them, since an orphan
 * must get the parent that it would have had. So it searches /proc for what they have inherited.
 */
#ifndef GCLIFE_DESCENDANTS_H
#define GCLIFE_DESCENDANTS_H

#include <stdbool.h>
#include <stdint.h>

/* Whether a process has the recording's variable in its environment, or its ring in its memory. */
bool descendants_remain(uint64_t token);

#endif
