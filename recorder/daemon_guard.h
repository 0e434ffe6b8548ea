/*
 * Puts off a SIGTERM to the session daemon that gclife has started, until the recordings have
 * ended.
 *
 * A service manager sends SIGTERM to all of a service's processes at once. The daemon would then be
 * gone before the program has written its last records. So the daemon starts with SIGTERM blocked.
 * A small process watches for the signal to be pending, and then ends the daemon with SIGINT, which
 * means the same to it. That process lasts exactly as long as the daemon does.
 */
#ifndef GCLIFE_DAEMON_GUARD_H
#define GCLIFE_DAEMON_GUARD_H

#include <sys/types.h>

/* `run_folder` has the daemon's sockets. Call child_hold_signals() first. */
void daemon_guard_start(pid_t daemon, const char *run_folder);
/* Returns a descriptor, or -1. The guard waits for as long as any such descriptor is open. */
int daemon_guard_hold(const char *run_folder);

#endif
