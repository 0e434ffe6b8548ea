/* The folder that a recording writes to. It must be new or empty, so no trace is overwritten. */
#ifndef GCLIFE_DESTINATION_H
#define GCLIFE_DESTINATION_H

#include "reader/counts.h"

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

struct destination {
	char *name;           /* as the user gave it, for messages */
	char *path;           /* absolute */
	char *claim;          /* the private subfolder that LTTng fills; null until it is claimed */
	unsigned new_folders; /* how many folders of the path we had to create */
	int ballast;          /* an unlinked file that reserves disk space for the seal */
};

/* Creates and claims the folder. If `name` is null, a name is made from the date and time. */
bool destination_claim(struct destination *destination, const char *name, GError **error);
/* Takes all rights to the folder, and to what is in it so far, away from other users. */
bool destination_make_private(const struct destination *destination, GError **error);
bool destination_has_trace(const struct destination *destination);
/* Returns a new path for the summaries and snapshots of a recorder that runs as this user. */
char *destination_kept_folder(const struct destination *destination, uid_t user);
/* Removes the snapshots that were taken from outside the process. */
void destination_erase_snapshots(const struct destination *destination);
/*
 * LTTng writes files as soon as any program that uses it is running, even one that is not being
 * recorded. This removes those files if they hold no event of any process.
 */
void destination_erase_if_eventless(const struct destination *destination);
/* If nothing was written, removes the folders that the claim created and returns true. */
bool destination_drop_if_empty(const struct destination *destination);
/* Writes the seal (see seal.h) and the counts, which may be null. LTTng must have finished. */
bool destination_seal(const struct destination *destination, const struct counts *counts,
                      GError **error);
void destination_clear(struct destination *destination);

#endif
