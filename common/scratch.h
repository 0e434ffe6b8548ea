/* A private temporary folder, removed with all that is in it. */
#ifndef GCLIFE_SCRATCH_H
#define GCLIFE_SCRATCH_H

#include <glib.h>
#include <stdbool.h>

char *scratch_new(GError **error);
/* Takes null too. Frees the path. */
void scratch_remove(char *path);
/* Makes the file anew. A link of that name is replaced, and not followed. */
bool scratch_write(const char *path, const char *bytes, size_t length, GError **error);

#endif
