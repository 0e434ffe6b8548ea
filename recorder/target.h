/* A running process that is to be recorded, as /proc shows it. */
#ifndef GCLIFE_TARGET_H
#define GCLIFE_TARGET_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct target {
	pid_t pid;
	pid_t own_pid; /* its id in its own namespace, by which LTTng knows it */
	uid_t user;
	int handle;           /* a pidfd, which is readable once the process has ended */
	uint64_t token;       /* the recording's token, if `gclife record` started the process */
	bool has_recorder;    /* that recording is still running, and reads the process's ring */
	bool has_home;        /* its environment has HOME or LTTNG_HOME */
	bool has_values;      /* its environment asks for the contents of objects in snapshots */
	bool takes_snapshots; /* its environment asks for snapshots, as --heap does */
	bool only_plain, only_packed; /* the kinds of event that its environment allows */
};

/* Also sets our LTTNG_HOME, so that we use the same session daemon as the process does. */
bool target_open(struct target *target, pid_t pid, GError **error);
/* Whether the process has loaded the runtime. It waits a little for a process that is new. */
bool target_has_runtime(const struct target *target);
/* Fails unless the process has loaded the runtime. It waits a little for any process. */
bool target_is_traceable(const struct target *target, GError **error);
bool target_has_ended(const struct target *target);
/* If the process has loaded LTTng, waits until it has registered with the daemon. */
bool target_await_daemon(const struct target *target, GError **error);
/* Why a recording of the process got no event, in words that follow "process PID". */
const char *target_why_silent(const struct target *target);
void target_close(struct target *target);

#endif
