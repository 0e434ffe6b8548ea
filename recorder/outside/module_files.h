/* Finds the files of a process's modules, from which its variables and types get their names. */
#ifndef GCLIFE_MODULE_FILES_H
#define GCLIFE_MODULE_FILES_H

#include "heap.h"

/*
 * Adds the modules to `process`, with paths that we can read. A module whose file is gone or has
 * changed has the digest DIGEST_REPLACED.
 */
void module_files_find(const struct heap *heap, struct process *process);
/*
 * A file in a container, or one that was replaced, can be read only while the process runs. This
 * copies those that a report may need into a subfolder of `folder`, and changes their paths.
 */
bool module_files_keep(const struct heap *heap, struct process *process, const GArray *frames,
                       const char *folder, GError **error);

#endif
