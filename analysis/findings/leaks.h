/* Groups the growing types of one process into leaks, and picks a head type to name each leak. */
#ifndef GCLIFE_LEAKS_H
#define GCLIFE_LEAKS_H

#include "finder.h"

/* A type whose live bytes keep growing. */
struct grower {
	struct part part;
	const char *name;        /* from model_text() */
	double gain;             /* bytes */
	double size;             /* of its usual object */
	const struct site *site; /* the one that gained most */
	unsigned points;         /* of its curve, before its objects were released */
	/* leaks_find() sets the rest. */
	struct grower *parent; /* the nearest grower that holds this one, or null */
	const void *leak;      /* an id that all the growers of one leak share */
	struct grower *head;   /* the grower that names the leak */
	const char *holder; /* the root and the fields that lead to it; null without a snapshot */
};

void leaks_find(struct finder *finder, const struct process *process, const GPtrArray *growers);

#endif
