/*
 * Gets a trace's metadata to the disk or the relay while the session runs. No event can be read
 * without it, so a daemon or machine that went down would otherwise cost the whole trace.
 *
 * LTTng writes it only when a session ends or a process leaves one, and from 2.14 on has no timer
 * for that. So gclife starts a process that declares the events, writes none, and leaves.
 */
#ifndef GCLIFE_METADATA_H
#define GCLIFE_METADATA_H

#include "session.h"

/* gclife is that process under this name. */
#define METADATA_PROGRAM "gclife-join-session"
int metadata_program(void);

/* For a session with a target, once that has joined it. */
void metadata_flush_for_target(const struct session *session);

/*
 * For a session of `record`. Each user's processes have a trace of their own, so a thread flushes
 * each that appears in `ust_folder`. For a relay that is null, and only our user's is flushed.
 */
struct metadata_watch *metadata_watch_start(const char *ust_folder);
/* It may be null. */
void metadata_watch_stop(struct metadata_watch *watch);

#endif
