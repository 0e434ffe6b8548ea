/* The image of a process in a core file, as the kernel or gcore writes it. */
#ifndef GCLIFE_CORE_FILE_H
#define GCLIFE_CORE_FILE_H

#include "image.h"

/*
 * A core file lacks the code and the constants, which are read from the program's files.
 * `executable` replaces the path that the core file has for the program, and may be null.
 */
struct image *core_file_open(const char *path, const char *executable, GError **error);
/* Returns a new path of a mapping's file, or null if that is gone or has changed since. */
char *core_file_file(const struct image *image, const struct mapping *mapping);

#endif
