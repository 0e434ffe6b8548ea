/* Finds the CTF traces in the folders that the user named. */
#ifndef GCLIFE_TRACES_H
#define GCLIFE_TRACES_H

#include <glib.h>

/* The folders that hold a `metadata` file, each once. Null if one of `folders` has none. */
GPtrArray *traces_find(char *const *folders, GError **error);

#endif
