/* An origin is a distinct type, site and stack. The origins are the leaves of a flame graph. */
#ifndef GCLIFE_ORIGINS_H
#define GCLIFE_ORIGINS_H

#include "names/frames.h"
#include "report/report.h"

struct origin {
	const struct row *type, *site;
	unsigned stack; /* a number that tells the stacks apart, or 0 without a stack */
	struct row own; /* only its sites and its tally */
};

/* Returns an array of struct origin, in the order of the types. */
GPtrArray *origins_find(struct report *report);

/*
 * Returns an origin's path as struct named_frame, the outermost first: a warning if the figures are
 * not exact, the functions, the site and the type. The entries that are not code have only a name.
 */
GArray *origin_path(const struct origin *origin, const struct report *report,
                    enum frame_naming naming);
/* The same for one site, without a report. `warning` may be null. */
GArray *origin_path_of_site(struct symbols *symbols, const struct site *site, const char *warning,
                            enum frame_naming naming);
/* Appends an entry that is not code, unless its name is null or empty. */
void origin_path_add(GArray *path, const char *name);

#endif
