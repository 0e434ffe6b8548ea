/* The types that a site's frames and its objects' headers tell. A language is a file here, and a
 * row in table.c. */
#ifndef GCLIFE_LANGUAGES_H
#define GCLIFE_LANGUAGES_H

#include "symbols/symbols.h"

/* The locations are all of the site's, the innermost first. Null leaves the type as it was noted.
 */
typedef char *site_typer(struct symbols *symbols, const struct site *site, const GArray *locations);

site_typer crystal_type, cxx_type;
/* The first that any of them gives. */
site_typer languages_type;

#endif
