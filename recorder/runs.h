/*
 * Lets a service that is restarted with the same command line record again, within the one bound
 * of --rotate or --flight.
 *
 * The first run writes to the user's folder itself, and the later ones to its subfolders run-2,
 * run-3 and so on. The file gclife-runs there lists the runs, and is locked while one is recorded.
 * Only runs on that list are ever cut down or removed, and only the files that own_files.h knows.
 */
#ifndef GCLIFE_RUNS_H
#define GCLIFE_RUNS_H

#include "destination.h"

/* With all fields zero, there is no list, and the last two functions do nothing. */
struct runs {
	char *folder;    /* absolute */
	int list;        /* the file */
	GArray *numbers; /* of the runs, as unsigned; the last is the current one */
};

/* Claims the folder for a first run, or a subfolder of it for a later one. */
bool runs_claim(struct runs *runs, struct destination *destination, const char *name,
                GError **error);
/* Returns the bytes that the current run has written. */
uint64_t runs_size_of_current(const struct runs *runs);
/*
 * Cuts the earlier runs down to `most` bytes, and returns what they then take. Their events go
 * first, since their summaries and snapshots still tell what grew and what held it.
 */
uint64_t runs_trim(struct runs *runs, uint64_t most);
/* Unlocks the list. Unless the current run has a trace, it is taken off the list. */
void runs_release(struct runs *runs, bool has_trace);

#endif
