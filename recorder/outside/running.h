/* The image of a running process, which is read through /proc and process_vm_readv(). */
#ifndef GCLIFE_RUNNING_H
#define GCLIFE_RUNNING_H

#include "image.h"

/* The process keeps running, so the image has no threads yet, and what is read may be changing. */
struct image *running_open(pid_t pid, GError **error);
/* Stops the process, and renews the image's threads and mappings. */
bool running_stop(struct image *image, GError **error);
/* Lets the process go on, if it is stopped. Returns how long it was, in nanoseconds. */
uint64_t running_release(struct image *image);
/* Returns a thread of the process that has not ended, or 0. The first thread may have. */
pid_t running_living_thread(pid_t pid);
/* These two return the thread through which the image is read, and its /proc/PID/pagemap. */
pid_t running_thread(const struct image *image);
int running_page_map(const struct image *image);
/* Whether the process still has the memory that the image describes. */
bool running_is_same(const struct image *image);
/*
 * Returns a new path by which we can read a mapping's file, or null. The process's own path may
 * name another file for us, or none: it may be in a container, or the file may have been replaced.
 */
char *running_file(const struct image *image, const struct mapping *mapping);

/* These two need no image. The first replaces what `mappings` had, and puts the paths in `texts`.
 */
void running_mappings(pid_t pid, GStringChunk *texts, GArray *mappings);
char *running_file_of(pid_t thread, const struct mapping *mapping);

#endif
