/* Worker processes, and the hosts of a fleet, often share a fault. That is one finding. */
#ifndef GCLIFE_REPEATS_H
#define GCLIFE_REPEATS_H

#include "report/report.h"

/*
 * Keeps only the first finding of each kind and name, so the findings must be ranked. That one gets
 * the hosts of them all.
 */
void repeats_merge(struct report *report);

#endif
