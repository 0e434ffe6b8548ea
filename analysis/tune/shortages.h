/*
 * Finds the moments at which a recorded heap had no room for a request. Each collection that an
 * allocation began is one, and so is each growth.
 */
#ifndef GCLIFE_SHORTAGES_H
#define GCLIFE_SHORTAGES_H

#include "demand.h"

/*
 * Fills `fills` and `jolts`. The demand must have one point for the start and one for each
 * collection. This also adds to the points the roots that libgc counts and the trace does not.
 */
void shortages_find(struct demand *demand);

#endif
