/* The objects that a name with `*` in it stands for, in a limit of `gclife check`. */
#ifndef GCLIFE_WILDCARD_H
#define GCLIFE_WILDCARD_H

#include "report/report.h"

struct wildcard {
	/* Of the objects whose type or site matches. No object is counted twice. */
	struct tally sum;
	GHashTable *sites; /* the set of those objects' sites */
	GPtrArray *rows;   /* the rows, by type and by site, whose names match */
	bool matches_a_site;
};

/* Returns null if the name has no `*`, or matches nothing. */
struct wildcard *wildcard_match(struct report *report, const char *name);
/* Accepts null. */
void wildcard_free(struct wildcard *wildcard);

#endif
