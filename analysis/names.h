/* What types and sites are called in every command, and which one a user means by a name. */
#ifndef GCLIFE_NAMES_H
#define GCLIFE_NAMES_H

#include "symbols.h"

/* `function (file:line)`, with the file's folders left out. */
void location_append(GString *text, const struct location *location);

/* The texts from here on are the model's, so that equal ones have one address. */

/* The name of a site's row by type: where the type is not known, its place. */
const char *names_type(struct symbols *symbols, const struct site *site);
/* The name of its row by site. */
const char *names_site(struct symbols *symbols, const struct site *site);
/* The function that it lies in; may be empty. */
const char *names_function(struct symbols *symbols, const struct site *site);

/* Where libgc was called: within the site's call, if that is to a wrapper or a library. */
const char *names_inner(struct symbols *symbols, const struct site *site);
/* The locations of its call stack, the innermost first, without those that the user has hidden. */
GArray *names_stack(struct symbols *symbols, const struct site *site);
/* For `interests.is_in_focus`, with a selection. */
bool names_are_in_focus(struct site *site);

/* Those of the sites at which objects were born, each once. Types come first. Free the array. */
GPtrArray *names_all(const struct model *model, struct symbols *symbols);
/*
 * The one of those that was meant, or null. `node` will do for `struct node` and `list.c:7` for
 * `src/list.c:7`, unless that is a name itself or fits several.
 */
const char *names_resolve(const GPtrArray *names, const char *given);
/* Whether `given` may be a slip for `name`, or a part of it. */
bool names_are_alike(const char *given, const char *name);

#endif
