/* Writes a file that is made from traces, without showing it to more users than could see before.
 */
#ifndef GCLIFE_OUTPUT_FILE_H
#define GCLIFE_OUTPUT_FILE_H

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

struct output_file {
	FILE *stream;
	const char *path;
	char *draft; /* becomes the file when it is whole; null if the path is written through */
};

/*
 * A file is replaced whole or not at all, and keeps its permissions. A link, a pipe or a device is
 * written through, and "-" is standard output. A new file can be read only by those who can read
 * all the traces in `folders`.
 */
bool output_file_open(struct output_file *file, const char *path, char *const *folders,
                      GError **error);
/* Fails if anything could not be written. */
bool output_file_close(struct output_file *file, GError **error);

#endif
