/*
 * Two runs of one program do not give the same figures. These functions say how much of a gain on
 * a baseline each known cause of that can explain, so that a gate does not fail by chance.
 */
#ifndef GCLIFE_NOISE_H
#define GCLIFE_NOISE_H

#include "pairs.h"

/* Returns a gain in a total that is too small to mean anything, whatever the tolerance is. */
double noise_floor(enum measure measure);
/*
 * Returns the part of a site's gain that is stray objects. Those are objects that a stale pointer
 * kept, or that were still in use by unfinished work when the process ended.
 */
double noise_of_strays(const struct pair *site, enum measure measure);
/* Returns the part of the gain in the peak that comes from collecting at other moments. */
double noise_of_timing(const struct model *before, const struct model *after);
/* Returns how far apart two totals may be because one or both are estimates from a sample. */
double noise_of_sampling(const struct model *before, const struct model *after,
                         enum measure measure);

#endif
