/* What types and sites are called in every command. names/homonyms.h keeps those of one name apart.
 */
#ifndef GCLIFE_NAMES_H
#define GCLIFE_NAMES_H

#include "frames.h"

/* The texts are the model's, so that equal ones have one address. */

/* The name of a site's row by type: where the type is not known, its place. */
const char *names_type(struct symbols *symbols, const struct site *site);
/* Stands for that row while the trace is still being read, when the name may yet get a prefix. */
const void *names_type_identity(struct symbols *symbols, const struct site *site);
/* Whether that name is a type's, and not the place's. */
bool names_show_type(struct symbols *symbols, const struct site *site);
/* The name of its row by site. */
const char *names_site(struct symbols *symbols, const struct site *site);
/* The function that it lies in; may be empty. */
const char *names_function(struct symbols *symbols, const struct site *site);
/* The same, with a prefix if other sites lie in another function of that name. */
const char *names_distinct_function(struct symbols *symbols, const struct site *site);

/* Where libgc was called: within the site's call, if that is to a wrapper or a library. */
const char *names_inner(struct symbols *symbols, const struct site *site);
/* As frames_of_stack(), without the frames that the user has hidden. */
GArray *names_stack(struct symbols *symbols, const struct site *site, enum frame_naming naming);

#endif
