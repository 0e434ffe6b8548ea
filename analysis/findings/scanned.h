/* The bytes that libgc scanned for pointers, by which the cost of marking is shared out. */
#ifndef GCLIFE_SCANNED_H
#define GCLIFE_SCANNED_H

#include "finder.h"
#include "model/overheads.h"

/* The sums over a process's collections. A snapshot that stands alone counts as one collection. */
struct scanned_sums {
	unsigned collections;
	double all, objects, roots[ROOT_PARTS];
	double rounding; /* how much larger the objects' slots are than what was asked for */
};

struct scanned_sums scanned_sums(const struct process *process);
/* Returns the sum for a site, in the bytes that the program asked for. */
double scanned_of_site(const struct site *site);
/*
 * Returns the cost by which to rank roots that have this share of the marking. If they have most of
 * it, they come before the findings on the collector's time and on churn, which they explain.
 */
double scanned_cost(const struct process *process, double share);
/* Returns the types and the roots with the most bytes, as finder_portions() words them. */
const char *scanned_portions(struct finder *finder, const struct process *process);

#endif
