/* Works out the type of a site's objects from its stack frames and their headers. */
#ifndef GCLIFE_SITE_TYPES_H
#define GCLIFE_SITE_TYPES_H

#include "symbols/symbols.h"

/* Sets `site->type` to the type that some language finds, or else to the type in the trace. */
void site_find_type(struct symbols *symbols, struct site *site);
/* Whether a type is in an anonymous namespace. */
bool type_is_private(const char *type);

#endif
