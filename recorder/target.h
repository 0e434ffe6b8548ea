/* A process that is running already, as /proc shows it. */
#ifndef GCLIFE_TARGET_H
#define GCLIFE_TARGET_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct target {
	pid_t pid;
	pid_t own_pid; /* in its own namespace, which is how LTTng knows it */
	uid_t user;
	int handle;        /* readable once it has ended */
	uint64_t token;    /* if gclife record started it */
	bool has_recorder; /* that recording goes on, and takes its records through the ring */
	bool has_home;     /* its environment has HOME or LTTNG_HOME */
	bool only_plain, only_packed; /* what its environment allows */
};

/* Takes a pid as the user typed it. From then on, LTTng's daemon is the one that it looks for. */
bool target_open(struct target *target, pid_t pid, GError **error);
/* Whether it has gclife's runtime. One that has only just been started is given a moment. */
bool target_is_traceable(const struct target *target, GError **error);
bool target_has_ended(const struct target *target);
/* Waits until the daemon knows it, if it has LTTng loaded. */
bool target_await_daemon(const struct target *target, GError **error);
/* Why a recording of the process got no event, in words that follow "process PID". */
const char *target_why_silent(const struct target *target);
void target_close(struct target *target);

#endif
