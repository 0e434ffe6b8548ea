/*
 * Holds on to the files that recorded processes have loaded. A file may be replaced or removed
 * before its names have been read, or may lie in a container, so its path is not enough. There is
 * one set of files for the whole process, and any thread may use it.
 */
#ifndef GCLIFE_HELD_FILES_H
#define GCLIFE_HELD_FILES_H

#include "model/model.h"

/*
 * From now on, a small file that is not the system's is held as a copy in memory. That keeps it
 * from being overwritten in place, as `cp` does.
 */
void held_files_prefer_copies(void);

/* Holds whatever file is at a module's path now. */
void held_files_add(const char *path);
/* Holds the file that a process has mapped from `path`. We can open it as `readable`. */
void held_files_add_mapped(const char *path, const char *readable);
/* Holds every file whose code the process has mapped. Returns false if the process is gone. */
bool held_files_add_process(pid_t pid);
/* Holds the files that another gclife holds. */
void held_files_adopt(pid_t recorder);
/* Lets go of the files that have not been added again since that monotonic time. */
void held_files_release(gint64 time);

/* Returns a new descriptor of the module's file, or -1. This is a module_opener. */
int held_files_open(const struct module *module);

#endif
