/*
 * The LTTng session daemon. If the user has none, gclife starts one and writes a marker file, and
 * the last recording to finish stops it. A daemon without that file is someone else's, and stays.
 */
#ifndef GCLIFE_DAEMON_H
#define GCLIFE_DAEMON_H

#include <glib.h>
#include <stdbool.h>

struct daemon {
	char *run_folder;
	int lock; /* -1 unless held */
	int hold; /* puts off a SIGTERM to the daemon (see daemon_guard.h); or -1 */
};

/* Makes sure that a daemon runs. It keeps a lock, so that no other gclife stops that daemon. */
bool daemon_acquire(struct daemon *daemon, const char *scratch, GError **error);
/* Call this once our session exists. No gclife stops a daemon that has a session. */
void daemon_unlock(struct daemon *daemon);
/* Stops the daemon if a gclife started it and it has no session left. */
void daemon_release(struct daemon *daemon);

#endif
