/*
 * Finds and removes the files that a recording with --rotate or --flight has written. It goes by
 * their exact paths and follows no link, so whatever else lies in the folder is left alone.
 */
#ifndef GCLIFE_OWN_FILES_H
#define GCLIFE_OWN_FILES_H

#include <glib.h>
#include <stdint.h>

enum own_sort {
	OWN_EVENTS,   /* a file of a stream that has births and deaths */
	OWN_SNAPSHOT, /* a snapshot that was kept beside the events */
	OWN_SUMMARY,
	OWN_OTHER,
};

struct own_file {
	char *path;
	enum own_sort sort;
	uint64_t size;     /* on the disk, with that of the stream's index; 0 once it is removed */
	uint64_t modified; /* in nanoseconds */
};

/* Returns a new array of struct own_file, with the least recently modified first. */
GArray *own_files_find(const char *run);
/* Removes the file with its index, and takes it out of the trace's seal. */
void own_file_remove(struct own_file *file);
/* Removes all the files, and those of the recording's subfolders that are then empty. */
void own_files_remove_all(const char *run);

#endif
