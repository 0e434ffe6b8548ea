/* Looks for a text in a program's file, which may be large. */
#ifndef GCLIFE_FILE_SEARCH_H
#define GCLIFE_FILE_SEARCH_H

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* Also returns false if the path is not a regular file, or cannot be read. */
static inline bool file_contains(const char *path, const char *text)
{
	g_autoptr(GMappedFile) file = g_file_test(path, G_FILE_TEST_IS_REGULAR)
	                                      ? g_mapped_file_new(path, FALSE, NULL)
	                                      : NULL;
	return file && g_mapped_file_get_length(file) &&
	       memmem(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), text,
	              strlen(text));
}

#endif
