/* One recording's LTTng session, which takes the events of its own processes only. */
#ifndef GCLIFE_SESSION_H
#define GCLIFE_SESSION_H

#include "bound.h"
#include "target.h"

struct session {
	char *name;                  /* null unless the session exists */
	uint64_t token;              /* without a target, it takes the processes that carry this */
	const struct target *target; /* the one process to record, or null */
	struct shares shares;        /* of the bound, if the settings have one */
	/* If this is set, it runs when all is ready, just before the session begins to take events.
	 */
	void (*before_start)(void *data);
	void *data;
};

/*
 * Creates and starts the session. `folder` is null for a relay, and a flight recorder ignores it.
 */
bool session_start(struct session *session, const struct session_settings *settings,
                   const char *folder, GError **error);
/* Destroys the sessions of recorders that were killed outright. session_start() does so too. */
void session_destroy_orphans(void);
/* Lets one more process into a session that has a target, or takes it out again. */
bool session_track(const struct session *session, pid_t pid, bool tracks);
/*
 * Destroys the session, and returns when the trace is complete. If LTTng keeps the trace's files
 * open until the end, pass a folder that has only those, which makes this quicker. Otherwise pass
 * null.
 */
bool session_finish(struct session *session, const char *folder, GError **error);

/*
 * Returns the folder to which `gclife record` or `gclife attach` is writing the target's trace, or
 * null. It sets `is_attached` if that is attach.
 */
char *session_find_folder(const struct target *target, bool *is_attached);
/*
 * Returns the name of the flight recorder's session. `target` is a process that it records, or the
 * gclife that runs it. If `target` is null, there must be only one flight recorder.
 */
char *session_find_flight(const struct target *target, GError **error);

struct session_owner {
	pid_t pid;      /* of the gclife that made the session */
	uint64_t token; /* of its recording; 0 unless it is `gclife record` */
};

struct session_owner session_owner_of(const char *name);
/*
 * Writes a flight recorder's buffers into an existing folder: all of them if `most` is 0, or else
 * only the last `most` bytes. It writes nothing if no process has joined the session.
 */
bool session_dump(const char *name, const char *folder, uint64_t most, GError **error);

#endif
