/* The functions and lines of a site's frames, the innermost first. */
#ifndef GCLIFE_SITE_LOCATIONS_H
#define GCLIFE_SITE_LOCATIONS_H

#include "symbols.h"

/* Appends those of one of its stacks, which may be null. */
void site_locate_stack(struct symbols *symbols, const struct site *site, const struct stack *stack,
                       GArray *locations);
/* All that the trace has. */
GArray *site_locations(struct symbols *symbols, const struct site *site);

#endif
