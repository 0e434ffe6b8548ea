/* What the symbols and the lines of a Crystal executable say about a place that allocates. */
#ifndef GCLIFE_CRYSTAL_MAKERS_H
#define GCLIFE_CRYSTAL_MAKERS_H

#include "allocation_code.h"
#include "symbols/symbols.h"

/* The later kinds are surer to make an instance. */
enum maker_kind { MAKER_OF_BUFFER, MAKER_UNKNOWN, MAKER_OF_INSTANCE };

/* The arguments must outlast the result. `built` is when the executable was last written. A `place`
 * below is an index into `allocations`. */
struct crystal_makers *crystal_makers_new(struct symbols *symbols, const struct module *module,
                                          const struct code *code, const GArray *allocations,
                                          time_t built);
void crystal_makers_free(struct crystal_makers *makers);

enum maker_kind crystal_maker_kind(struct crystal_makers *makers, unsigned place);
/* Returns a new string with the name of the class that a place makes, or null if that is unproved.
 */
char *crystal_maker_class(struct crystal_makers *makers, unsigned place);
/*
 * Returns a new string that has the id, and the class or the line of its constructor if that is
 * known. `definer` receives a new string with that class, or null.
 */
char *crystal_maker_description(struct crystal_makers *makers, unsigned place, uint32_t id,
                                char **definer);

#endif
