/* A recording from its start to its summary, with the folder, daemon and session that it needs. */
#ifndef GCLIFE_RECORDER_H
#define GCLIFE_RECORDER_H

#include "daemon.h"
#include "destination.h"
#include "disk_watch.h"
#include "ring_file.h"
#include "session.h"
#include "work_folder.h"

/* Set `settings`, and `session.target` if there is one. */
struct recorder {
	const struct session_settings *settings;
	struct destination destination; /* has no path for a relay, or for watching */
	struct work_folder work_folder;
	struct daemon daemon;
	struct session session;
	struct ring_file *ring; /* null with a target */
	int ring_error;         /* the errno, if the ring could not be made */
	struct ring_head
	        *last_head; /* after the end, a copy of the ring's head unless it was damaged */
	struct disk_watch *disk_watch;
	bool was_cut_short; /* processes that the program started ran on */
	char *sent_as;      /* the folder's name at the relay, less its date */
};

/* Holds back signals; see child.h. Whatever this gives, recorder_finish() must follow. */
bool recorder_start(struct recorder *recorder, GError **error);
/*
 * False if the folder stayed empty, and is gone again. It warns of what went wrong, and exits with
 * `status` if LTTng has to be given up on.
 */
bool recorder_finish(struct recorder *recorder, int status);
void recorder_summarise(const struct recorder *recorder);
void recorder_clear(struct recorder *recorder);

/* Says what a trace holds, on standard error. */
void summarise(const struct destination *destination);

#endif
