/* One recording's LTTng session, which takes the events of its own processes only. */
#ifndef GCLIFE_SESSION_H
#define GCLIFE_SESSION_H

#include "session_settings.h"
#include "target.h"

struct session {
	char *name;                  /* null unless it exists */
	uint64_t token;              /* the processes that carry this are ours, */
	const struct target *target; /* unless there is this one */
};

/* The folder is null for a relay, and is not used by a flight recorder. */
bool session_start(struct session *session, const struct session_settings *settings,
                   const char *folder, GError **error);
/* Destroys the sessions of recorders that were killed outright. session_start() does so too. */
void session_destroy_orphans(void);
/* Lets one more process into a session that has a target, or takes it out again. */
bool session_track(const struct session *session, pid_t pid, bool tracks);
/* Returns when the trace is whole. The folder is null unless the session keeps its files open
 * there. */
bool session_finish(struct session *session, const char *folder, GError **error);

/* The session of the flight recorder that has or is this process; without one, the only one. */
char *session_find_flight(const struct target *target, GError **error);
/*
 * Writes what a flight recorder holds, or the last bytes of it unless `most` is 0, into a folder
 * that exists. It writes nothing if no process has joined the session.
 */
bool session_dump(const char *name, const char *folder, uint64_t most, GError **error);

#endif
