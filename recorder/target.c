#include "target.h"

#include "channels.h"
#include "child.h"
#include "failure.h"
#include "format/ring.h"
#include "notice.h"
#include "proc.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/pidfd.h>
#include <unistd.h>

/* After losing a daemon, LTTng-UST may sleep for five seconds before it joins a new one. */
enum { POLL_MS = 20, LOADING_POLLS = 2000 / POLL_MS, JOINING_POLLS = 20000 / POLL_MS };

static void read_environment(struct target *target)
{
	size_t length = 0;
	g_autofree char *bytes = proc_read(target->pid, "environ", &length);
	g_autoptr(GPtrArray) entries = g_ptr_array_new();
	for (size_t at = 0; at < length; at += strlen(bytes + at) + 1)
		g_ptr_array_add(entries, bytes + at);
	g_ptr_array_add(entries, NULL);
	char **environment = (char **)entries->pdata;
	const char *token = g_environ_getenv(environment, WIRE_ENV_RECORDING),
	           *events = g_environ_getenv(environment, WIRE_ENV_EVENTS),
	           *home = g_environ_getenv(environment, "LTTNG_HOME");
	target->token = token ? g_ascii_strtoull(token, NULL, 10) : 0;
	g_autofree char *ring = g_strdup_printf(RING_PATH, target->token);
	g_autofree char *mapped = proc_read(target->pid, "maps", NULL);
	target->has_recorder =
	        mapped && !strstr(mapped, "/" WIRE_PROVIDER_FILE) && access(ring, F_OK) == 0;
	target->has_values = g_strcmp0(g_environ_getenv(environment, WIRE_ENV_VALUES), "1") == 0;
	target->takes_snapshots = g_environ_getenv(environment, WIRE_ENV_HEAP);
	target->only_plain = g_strcmp0(events, "plain") == 0;
	target->only_packed = g_strcmp0(events, "packed") == 0;
	target->has_home = home || (home = g_environ_getenv(environment, "HOME"));
	if (getuid() != 0 && home)
		g_setenv("LTTNG_HOME", home, TRUE);
}

bool target_open(struct target *target, pid_t pid, GError **error)
{
	*target = (struct target){.pid = pid};
	target->handle = pidfd_open(target->pid, 0);
	if (target->handle < 0 || target_has_ended(target))
		return fail(error, "no process has the id %d", pid);
	if (kill(target->pid, 0) != 0 && errno == EPERM)
		return fail(error, "process %d is another user's", pid);
	const struct proc_status status = proc_status(pid);
	target->user = status.user;
	target->own_pid = status.own_pid;
	read_environment(target);
	return true;
}

static bool ends_within(const struct target *target, int milliseconds)
{
	return poll(&(struct pollfd){target->handle, POLLIN, 0}, 1, milliseconds) > 0;
}

bool target_has_ended(const struct target *target)
{
	return ends_within(target, 0);
}

/* Whether the process has mapped the file. If it hides its maps, we assume that it has. */
static bool maps(const struct target *target, const char *file)
{
	g_autofree char *lines = proc_read(target->pid, "maps", NULL);
	return !lines || strstr(lines, file);
}

static bool has_runtime(const struct target *target)
{
	return maps(target, "/libgclife.so");
}

static bool is_known_to_daemon(const struct target *target)
{
	struct lttng_handle *handle = channels_handle(NULL);
	struct lttng_event *events = NULL;
	bool is_known = false;
	for (int i = 0, count = lttng_list_tracepoints(handle, &events); i < count; i++)
		is_known |= events[i].pid == target->own_pid &&
		            g_str_has_prefix(events[i].name, "gclife:");
	free(events);
	lttng_destroy_handle(handle);
	return is_known;
}

/* Returns what keeps the process from reaching LTTng's daemon, or null if we see no cause. */
static const char *obstacle_to_daemon(const struct target *target)
{
	if (target_has_ended(target))
		return NULL;
	if (proc_status(target->pid).is_stopped)
		return "is stopped";
	if (getuid() != 0 && !target->has_home)
		return "has neither HOME nor LTTNG_HOME, by which it would find LTTng's daemon";
	if (getuid() == 0 && proc_differs(target->pid, "root/run/lttng"))
		return "does not share /run/lttng with LTTng's daemon";
	if (proc_differs(target->pid, "root/dev/shm"))
		return "does not share /dev/shm with LTTng's daemon";
	return NULL;
}

const char *target_why_silent(const struct target *target)
{
	const char *obstacle = obstacle_to_daemon(target);
	return obstacle ? obstacle : "allocated nothing that gclife's runtime saw";
}

static bool comes_true(const struct target *target, bool (*holds)(const struct target *), int polls,
                       const char *(*otherwise)(const struct target *), GError **error)
{
	for (int polled = 0; !holds(target); polled++) {
		if (polled == 1000 / POLL_MS && holds == is_known_to_daemon)
			notice("waiting for process %d to join LTTng's daemon, which can take five "
			       "seconds",
			       target->pid);
		if (ends_within(target, POLL_MS))
			return fail(error, "process %d has ended", target->pid);
		if (child_is_asked_to_stop())
			return fail(error, "interrupted before process %d could be reached",
			            target->pid);
		if (polled == polls)
			return fail(error, "process %d %s", target->pid, otherwise(target));
	}
	return true;
}

static const char *why_no_runtime(G_GNUC_UNUSED const struct target *target)
{
	return "does not have gclife's runtime, so its allocations cannot be recorded";
}

bool target_is_traceable(const struct target *target, GError **error)
{
	g_autoptr(GError) cause = NULL;
	if (comes_true(target, has_runtime, LOADING_POLLS, why_no_runtime, &cause))
		return true;
	if (target_has_ended(target) || child_is_asked_to_stop())
		return fail(error, "%s", cause->message);
	return fail(error,
	            "%s. 'gclife snapshot %d' shows its heap as it is; to record it, build it with "
	            "--trace, or "
	            "start it with 'gclife record'",
	            cause->message, target->pid);
}

bool target_has_runtime(const struct target *target)
{
	while (!has_runtime(target) && proc_age_ms(target->pid) < LOADING_POLLS * POLL_MS &&
	       !ends_within(target, POLL_MS))
		continue;
	return has_runtime(target);
}

static const char *why_not_joined(const struct target *target)
{
	const char *obstacle = obstacle_to_daemon(target);
	return obstacle ? obstacle : "did not join LTTng's daemon within 20 seconds";
}

bool target_await_daemon(const struct target *target, GError **error)
{
	if (!maps(target, "/" WIRE_PROVIDER_FILE)) /* it will join at its next allocation */
		return true;
	return comes_true(target, is_known_to_daemon, JOINING_POLLS, why_not_joined, error);
}

void target_close(struct target *target)
{
	if (target->handle >= 0)
		close(target->handle);
}
