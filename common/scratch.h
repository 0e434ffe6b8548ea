/* Private temporary folders, and the files in them. */
#ifndef GCLIFE_SCRATCH_H
#define GCLIFE_SCRATCH_H

#include <glib.h>
#include <stdbool.h>

char *scratch_new(GError **error);
/* Removes the folder with all of its contents, and frees `path`, which may be null. */
void scratch_remove(char *path);
/* Writes a new file. If a symbolic link has that name, the link is replaced and not followed. */
bool scratch_write(const char *path, const char *bytes, size_t length, GError **error);

#endif
