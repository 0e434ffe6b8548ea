/* The folder that a recording writes to. It is never one that already holds something. */
#ifndef GCLIFE_DESTINATION_H
#define GCLIFE_DESTINATION_H

#include "reader/counts.h"

#include <glib.h>
#include <stdbool.h>

struct destination {
	char *name;  /* as the user knows it */
	char *path;  /* absolute */
	char *claim; /* the private folder in it that LTTng fills; null unless it is ours */
	unsigned new_folders; /* how many parts at the end of the path did not exist before */
	int ballast; /* a nameless file that keeps room for the seal, if there is a claim */
};

/* With a null name, makes one up from the time. */
bool destination_claim(struct destination *destination, const char *name, GError **error);
bool destination_has_trace(const struct destination *destination);
/*
 * LTTng writes files as soon as any program that uses it is running, even one that is not being
 * recorded. This removes those files if they hold no event of any process.
 */
void destination_erase_if_eventless(const struct destination *destination);
/* If nothing was written, leaves things as they were before the claim and gives true. */
bool destination_drop_if_empty(const struct destination *destination);
/* Once LTTng has finished with it; see seal.h. */
bool destination_seal(const struct destination *destination, const struct counts *counts,
                      GError **error);
void destination_clear(struct destination *destination);

#endif
