/* A private temporary folder, removed with all that is in it. */
#ifndef GCLIFE_SCRATCH_H
#define GCLIFE_SCRATCH_H

#include <glib.h>

char *scratch_new(GError **error);
/* Takes null too. Frees the path. */
void scratch_remove(char *path);

#endif
