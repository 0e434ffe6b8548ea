/* The names that every command shows for types and sites. homonyms.h tells equal names apart. */
#ifndef GCLIFE_NAMES_H
#define GCLIFE_NAMES_H

#include "frames.h"

/* All results come from model_text(), so equal names can be compared by address. */

/* Returns the site's names without prefixes. Twins share the result; see twins.h. */
const struct site_names *names_of_site(struct symbols *symbols, const struct site *wanted);

/*
 * Returns the name of a site's row in a report by type. Without a type, that is the site's place.
 */
const char *names_type(struct symbols *symbols, const struct site *site);
/*
 * Returns a key for that row. Use it while the trace is being read, when the name may still change.
 */
const void *names_type_identity(struct symbols *symbols, const struct site *site);
/* Returns whether names_type() gives a type and not a place. */
bool names_show_type(struct symbols *symbols, const struct site *site);
/* Returns the name of the site's row in a report by site. */
const char *names_site(struct symbols *symbols, const struct site *site);
/* Returns false for a site in a standard library, or in a package that the program depends on. */
bool names_is_own(struct symbols *symbols, const struct site *site);
/* Returns the function that contains the site, which may be empty. */
const char *names_function(struct symbols *symbols, const struct site *site);
/* The same, with a prefix if other sites lie in another function of that name. */
const char *names_distinct_function(struct symbols *symbols, const struct site *site);

/*
 * Returns where libgc was called. This differs from the site if that calls a wrapper or a library.
 */
const char *names_inner(struct symbols *symbols, const struct site *site);
/* Like frames_of_stack(), but without the frames that --hide and --allocator remove. */
GArray *names_stack(struct symbols *symbols, const struct site *site, enum frame_naming naming);

/*
 * If many objects are shown under mere addresses, adds the files that lack symbols to the model's
 * note on those. With `by_type`, a site that has a type is not shown under its address.
 */
void names_note_addresses(struct model *model, struct symbols *symbols, bool by_type);

#endif
