/* One recording, with the folder, the daemon, the session and the ring that it needs. */
#ifndef GCLIFE_RECORDER_H
#define GCLIFE_RECORDER_H

#include "daemon.h"
#include "destination.h"
#include "disk_watch.h"
#include "ring_file.h"
#include "runs.h"
#include "session.h"
#include "work_folder.h"

/* Begin with all fields zero. Then set `settings`, and `session.target` to attach to a process. */
struct recorder {
	const struct session_settings *settings;
	struct destination destination; /* has no path with a relay, or for `gclife top` */
	struct runs runs;
	struct work_folder work_folder;
	struct daemon daemon;
	struct session session;
	struct ring_file *ring; /* null if there is a target */
	int ring_error;         /* the errno, if the ring could not be made */
	struct disk_watch *disk_watch;
	struct live *live;  /* null unless the live objects are counted; see live_view.h */
	bool was_cut_short; /* some of the program's descendants outlived the recording */

	/* recorder_stop() sets the rest. */
	struct ring_head *last_head; /* a copy of the ring's head, or null if that was damaged */
	struct counts counts;
	bool has_records; /* the ring showed that a process wrote records, or tried to */
	char *sent_as;    /* the folder's name at the relay, without its date */
};

/*
 * Claims the folder, makes sure that a daemon runs, and starts the session. Call
 * child_hold_signals() first. Even if this fails, call the next three functions, in their order.
 */
bool recorder_start(struct recorder *recorder, GError **error);
/* Ends the session and releases the daemon. Like the start, it blocks while LTTng does. */
void recorder_stop(struct recorder *recorder);
/* Seals the trace. If nothing was recorded, it removes the folder and returns false. */
bool recorder_seal(struct recorder *recorder);
void recorder_clear(struct recorder *recorder);

#endif
