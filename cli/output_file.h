/* Writes a file that is made from traces, without revealing the traces to more users. */
#ifndef GCLIFE_OUTPUT_FILE_H
#define GCLIFE_OUTPUT_FILE_H

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

struct output_file {
	FILE *stream;
	const char *path;
	char *draft; /* renamed to `path` at the end; null if `path` is written directly */
};

/*
 * A regular file is replaced atomically, and keeps its permissions. A link, a pipe or a device is
 * written directly, and "-" is standard output. A new file can be read only by the users who can
 * read all the traces in `folders`.
 */
bool output_file_open(struct output_file *file, const char *path, char *const *folders,
                      GError **error);
/* Fails if anything could not be written. */
bool output_file_close(struct output_file *file, GError **error);

#endif
