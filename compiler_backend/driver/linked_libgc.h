/*
 * Hooks a libgc that is linked into the program. `ld --wrap` sends the program's calls to the
 * hooks, and a table in the program tells the runtime where libgc is. Both are made from the
 * symbols of the previous link, so the link is repeated until they stop changing.
 */
#ifndef GCLIFE_LINKED_LIBGC_H
#define GCLIFE_LINKED_LIBGC_H

#include <glib.h>
#include <stdbool.h>

struct linked_libgc {
	GString *table;   /* in assembly; see common/linked_table.h */
	GString *options; /* for the linker, with commas between */
	bool is_whole;    /* the link has every symbol that the runtime needs */
};

/* Whether the file has a copy of libgc, and is not that library itself. */
bool linked_libgc_is_in(const char *path);
/* Makes the table and the options from a linked file's symbols. The file may be stripped. */
bool linked_libgc_read(struct linked_libgc *libgc, const char *path, GError **error);
void linked_libgc_clear(struct linked_libgc *libgc);

#endif
