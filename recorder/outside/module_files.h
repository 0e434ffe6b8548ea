/* Finds the files of a process's modules, from which its variables and types get their names. */
#ifndef GCLIFE_MODULE_FILES_H
#define GCLIFE_MODULE_FILES_H

#include "heap.h"

/*
 * Adds the modules to `process`, and has their files held (see held_files.h), since a file in a
 * container, or one that was replaced, can be opened only while the process runs. A module whose
 * file is gone or has changed has the digest DIGEST_REPLACED.
 */
void module_files_find(const struct heap *heap, struct process *process);

#endif
