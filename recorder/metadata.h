/*
 * Makes LTTng write a trace's CTF metadata while the session is still running. No event can be read
 * without the metadata, so the death of the daemon or the machine would otherwise cost the whole
 * trace.
 *
 * LTTng writes the metadata only when a session ends or a process leaves it, and from 2.14 on has
 * no timer for that. So gclife starts a helper process that joins the session and leaves at once.
 */
#ifndef GCLIFE_METADATA_H
#define GCLIFE_METADATA_H

#include "session.h"

/* The helper is gclife itself. When it is run under this name, main() calls the function below. */
#define METADATA_PROGRAM "gclife-join-session"
int metadata_program(void);

/* Runs the helper for a session that has a target. The target must have joined the session. */
void metadata_flush_for_target(const struct session *session);

/*
 * Starts a thread for a session of `gclife record`. Each user's processes have their own trace, so
 * the thread runs the helper for each user that appears in `ust_folder`. With a relay that folder
 * is null; the helper then runs once, as our own user, and the result is null.
 */
struct metadata_watch *metadata_watch_start(const char *ust_folder);
/* Stops the thread and frees the watch, which may be null. */
void metadata_watch_stop(struct metadata_watch *watch);

#endif
