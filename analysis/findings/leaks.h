/* Groups the growing types of one process into leaks, and picks a head type to name each leak. */
#ifndef GCLIFE_LEAKS_H
#define GCLIFE_LEAKS_H

#include "growers.h"

/* `growers` must have the largest gain first. */
void leaks_find(struct finder *finder, const struct course *course, const GPtrArray *growers);

#endif
