/* Finds the types whose live bytes keep growing, and tells them from a phase of the program. */
#ifndef GCLIFE_GROWERS_H
#define GCLIFE_GROWERS_H

#include "course.h"
#include "finder.h"

struct grower {
	struct part part;
	const char *name; /* from model_text() */
	/* Of the type, or of its growing line if its other lines hide the growth. */
	struct curve curve;
	bool is_one_line;
	struct growth growth;
	bool is_released; /* its objects died near the end, and `curve` stops before that */
	/* So much of what the process allocated meanwhile stayed alive that it may be on purpose.
	 */
	bool may_be_built;
	bool may_replace;        /* older objects went meanwhile; see turnover.h */
	double size;             /* of its usual object */
	const struct site *site; /* the one that gained most */

	/* leaks_find() sets the rest. */
	struct grower *parent; /* the nearest grower that holds this one, or null */
	const void *leak;      /* an id that all the growers of one leak share */
	struct grower *head;   /* the grower that names the leak */
	const char *holder; /* the roots and the fields that lead to it; null without a snapshot */
	unsigned holders;   /* how many roots `holder` names */
	bool is_shared;     /* `holder` has several roots, which all hold the same objects */
	/* If `site` is in a library, the site of the user's objects that hold this type; or null.
	 */
	const struct site *keeper;
};

/* Returns the smallest gain that counts as growth. `sample` is that of the process. */
double grower_least_gain(uint64_t sample);
/* Returns true for a type that a programmer declared, and false for text, an array or no type. */
bool grower_is_record(const struct grower *grower);

/* Returns a new struct grower, to be freed with g_free(), or null if the part does not grow. */
struct grower *grower_new(struct finder *finder, const struct course *course,
                          const struct part *part);

#endif
