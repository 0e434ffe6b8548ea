/*
 * A recorder's temporary folder. The recorder holds a lock on a file in it, which the kernel gives
 * up if the recorder is killed. So a later recorder can tell which folders were left behind.
 */
#ifndef GCLIFE_WORK_FOLDER_H
#define GCLIFE_WORK_FOLDER_H

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

struct work_folder {
	char *path; /* null unless the folder exists */
	int lock;
};

bool work_folder_make(struct work_folder *folder, GError **error);
void work_folder_remove(struct work_folder *folder);
/* Returns a new path to the folder of the running recorder with that id, or null. */
char *work_folder_of(pid_t recorder);
/*
 * Removes the folders that this user's killed recorders have left behind. It first calls `vacate`
 * for each, and keeps the folder if that returns false.
 */
void work_folder_remove_abandoned(bool (*vacate)(const char *path));

#endif
