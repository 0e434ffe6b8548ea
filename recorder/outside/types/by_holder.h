/* Names the remaining objects by their size and by the root that holds them. */
#ifndef GCLIFE_OUTSIDE_BY_HOLDER_H
#define GCLIFE_OUTSIDE_BY_HOLDER_H

#include "naming.h"

void name_by_holder(struct naming *naming);

#endif
