/*
 * Tells a leak from a turnover, in a process that has objects whose births the trace lacks. That is
 * so after `gclife attach`, in the child of a fork, and if a trace's start was overwritten and no
 * summary was kept. As a full cache replaces its older objects, the new ones grow just as a leak's
 * do. The difference is that about as many older bytes go.
 */
#ifndef GCLIFE_TURNOVER_H
#define GCLIFE_TURNOVER_H

#include "growers.h"

/*
 * Removes the growers that only replace older objects, and sets `may_replace` for those that might.
 * The growers must be sorted with the largest gain first.
 */
void turnover_remove(const struct course *course, GPtrArray *growers);

#endif
