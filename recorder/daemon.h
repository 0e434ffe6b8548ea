/*
 * The LTTng session daemon. If the user has none, gclife starts one and leaves a mark; the last
 * recording to finish then stops it. A daemon without that mark is someone else's, and stays.
 */
#ifndef GCLIFE_DAEMON_H
#define GCLIFE_DAEMON_H

#include <glib.h>
#include <stdbool.h>

struct daemon {
	char *run_folder;
	int lock; /* -1 unless held */
};

/* Makes sure that one runs, and holds the lock, so that no other gclife stops it meanwhile. */
bool daemon_acquire(struct daemon *daemon, const char *scratch, GError **error);
/* Once our session exists, that keeps it running. */
void daemon_unlock(struct daemon *daemon);
/* Stops it if gclife started it and it has no session left. */
void daemon_release(struct daemon *daemon);

#endif
