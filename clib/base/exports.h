/* What a loaded module exports. Unlike dlsym and dladdr, this takes none of the loader's locks. */
#ifndef GCLIFE_EXPORTS_H
#define GCLIFE_EXPORTS_H

#include "span.h"

/* Its SONAME, or an empty text. */
const char *exports_library_name(const struct link_map *map);
/* Whether it is linked against a library whose name starts so. */
bool exports_needs(const struct link_map *map, const char *library);
/* Whether it uses a symbol that it does not define. */
bool exports_imports(const struct link_map *map, const char *name);
/* These two give null if there is none. They go through all the module's symbols. */
const void *exports_find(const struct link_map *map, const char *name);
const char *exports_function_at(const struct link_map *map, const void *code);

#endif
