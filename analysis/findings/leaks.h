/* Sorts the types that grow in one process into leaks, each with one type that stands for it. */
#ifndef GCLIFE_LEAKS_H
#define GCLIFE_LEAKS_H

#include "finder.h"

struct grower {
	struct part part;
	const char *name;        /* the model's text */
	double gain;             /* bytes */
	double size;             /* of its usual object */
	const struct site *site; /* the one that gained most */
	unsigned points;         /* of its curve, before it was let go */
	/* These are for leaks_find() to set. */
	struct grower *parent; /* the nearest that holds it; may be null */
	const void *leak;      /* the same for all of one leak */
	struct grower *head;   /* the one that stands for that */
	const char *holder; /* the root and the fields that lead to it; null without a snapshot */
};

void leaks_find(struct finder *finder, const struct process *process, const GPtrArray *growers);

#endif
