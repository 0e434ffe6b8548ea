/* Finds which type or site a user means by a name. */
#ifndef GCLIFE_LOOKUP_H
#define GCLIFE_LOOKUP_H

#include "symbols/symbols.h"

/* The shown names of the sites at which objects were born, each once. Types come first. */
GPtrArray *names_all(const struct model *model, struct symbols *symbols);
/*
 * The one of those that was meant, or the plain name that several were made from, or null. `node`
 * will do for `struct node` and `list.c:7` for `src/list.c:7`, unless that is a name itself or fits
 * several.
 */
const char *names_resolve(const struct model *model, const GPtrArray *names, const char *given);
/* Whether a resolved name is that shown name, or the plain name that it was made from. */
bool name_stands_for(const struct model *model, const char *name, const char *shown);
/* Whether `given` may be a slip for `name`, or a part of it. */
bool names_are_alike(const char *given, const char *name);

#endif
