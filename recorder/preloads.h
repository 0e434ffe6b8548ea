/* Preloads gclife's installed libraries into the programs that the recorder starts. */
#ifndef GCLIFE_PRELOADS_H
#define GCLIFE_PRELOADS_H

#include <glib.h>

/*
 * Returns a path for LD_PRELOAD to a file in the folder of libgclife, or null if it is not there.
 * That variable cannot quote a space or a colon, so such a folder gets another name in `scratch`.
 */
char *preloads_path(const char *file, const char *scratch, GError **error);
/* Adds an item to a variable that is a list with colons, such as LD_PRELOAD. */
void preloads_append(GStrv *environment, const char *variable, const char *item);

#endif
