/* A link that has libgc in it. `ld --wrap` leads the calls to the hooks, and a table leads the
 * runtime to libgc. Both are worked out from the symbols of the last link, until they no longer
 * change. */
#ifndef GCLIFE_LINKED_LIBGC_H
#define GCLIFE_LINKED_LIBGC_H

#include <glib.h>
#include <stdbool.h>

struct linked_libgc {
	GString *table;   /* in assembly; see common/linked_table.h */
	GString *options; /* for the linker, with commas between */
	bool is_whole;    /* it has what the runtime needs */
};

/* Whether the file has a copy of libgc, and is not that library itself. */
bool linked_libgc_is_in(const char *path);
/* From a linked file's symbols, of which it may have none. */
bool linked_libgc_read(struct linked_libgc *libgc, const char *path, GError **error);
void linked_libgc_clear(struct linked_libgc *libgc);

#endif
