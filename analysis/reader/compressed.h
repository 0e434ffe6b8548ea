/* Whole files in the format of gzip, whose checksum also reveals damage. */
#ifndef GCLIFE_COMPRESSED_H
#define GCLIFE_COMPRESSED_H

#include <glib.h>

GBytes *compressed_new(const GByteArray *plain);
/* Returns the plain bytes, or null if the file is unreadable, damaged or not a regular file. */
GByteArray *compressed_read(const char *path);

#endif
