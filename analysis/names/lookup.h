/* Finds which type or site a user means by a name. */
#ifndef GCLIFE_LOOKUP_H
#define GCLIFE_LOOKUP_H

#include "symbols/symbols.h"

/* Returns the distinct names of all the types and then all the sites that had objects. */
GPtrArray *names_all(const struct model *model, struct symbols *symbols);
/*
 * Returns the member of `names` that the user meant by `given`, or the plain name that several
 * members share, or null. A short form is accepted, such as `node` for `struct node` or `list.c:7`
 * for `src/list.c:7`, or a name as a terminal showed it, unless it is itself a name or fits
 * several.
 */
const char *names_resolve(const struct model *model, const GPtrArray *names, const char *given);
/* Returns whether a result of names_resolve() is `shown`, with or without its prefix. */
bool name_stands_for(const struct model *model, const char *name, const char *shown);
/* Returns whether `given` may be a misspelling of `name`, or a part of it. */
bool names_are_alike(const char *given, const char *name);

#endif
