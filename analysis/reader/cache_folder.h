/*
 * The folder in which cache.h keeps its files. Only the user can read it, and its size is bounded.
 * Each file has a checksum and is replaced in one step, so several readers may share the folder.
 * Nothing here reports a failure to write, because a reader works without the folder.
 */
#ifndef GCLIFE_CACHE_FOLDER_H
#define GCLIFE_CACHE_FOLDER_H

#include <glib.h>
#include <stdbool.h>

/* gclife(1) gives these limits. */
enum { CACHE_LARGEST_FILE = 64 << 20, CACHE_MOST_BYTES = 256 << 20, CACHE_MOST_FILES = 32 };

/* Returns the path for a file, or null if the user has no cache folder. */
char *cache_folder_path(const char *name);
/* Fills an empty string. Returns false if the file is missing, damaged or another user's. */
bool cache_folder_read(const char *path, GString *bytes);
/* This appends the checksum to `bytes`. It removes the files that were used longest ago. */
void cache_folder_write(const char *path, GString *bytes);
void cache_folder_note_use(const char *path);
void cache_folder_remove(const char *path);

#endif
