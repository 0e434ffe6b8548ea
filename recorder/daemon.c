#include "daemon.h"

#include "daemon_guard.h"
#include "failure.h"
#include "notice.h"
#include "preloads.h"
#include "proc.h"
#include "scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <lttng/lttng.h>
#include <poll.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/pidfd.h>
#include <sys/un.h>

enum { STOP_TIMEOUT_MS = 10 * 1000, RETRY_US = 50 * 1000, QUIET_TRIES = 10, TRIES = 400 };

/* The longest path of a socket that the daemon makes, relative to LTTNG_HOME. */
#define LONGEST_SOCKET "/.lttng/ustconsumerd64/command"
/* See modules/short_waits.c. */
#define SHORT_WAITS_FILE "gclife/short-waits.so"

static bool can_hold_daemon(const char *home)
{
	return home && g_path_is_absolute(home) && access(home, W_OK | X_OK) == 0 &&
	       strlen(home) + sizeof LONGEST_SOCKET <= sizeof((struct sockaddr_un){0}).sun_path;
}

/*
 * Returns the folder of the daemon's sockets, which for root is fixed. A user without a usable home
 * gets a folder in `scratch`, for this recording alone.
 */
static char *find_run_folder(const char *scratch)
{
	if (getuid() == 0)
		return g_strdup("/var/run/lttng");
	const char *home = g_getenv("LTTNG_HOME") ? g_getenv("LTTNG_HOME") : g_getenv("HOME");
	if (!can_hold_daemon(home))
		g_setenv("LTTNG_HOME", home = scratch, TRUE);
	return g_build_filename(home, ".lttng", NULL);
}

static bool take_lock(struct daemon *daemon, GError **error)
{
	g_mkdir_with_parents(daemon->run_folder, getuid() == 0 ? 0755 : 0700);
	daemon->lock = open(daemon->run_folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return (daemon->lock >= 0 && flock(daemon->lock, LOCK_EX) == 0) ||
	       fail(error, "cannot lock %s: %s", daemon->run_folder, g_strerror(errno));
}

void daemon_unlock(struct daemon *daemon)
{
	if (daemon->lock >= 0)
		close(daemon->lock);
	daemon->lock = -1;
}

/*
 * Returns a text that identifies the running daemon: its pid, the time at which it wrote that, and
 * our pid namespace. In a container that shares the daemon, the same pid is some other process.
 */
static char *identify(const struct daemon *daemon)
{
	g_autofree char *path = g_build_filename(daemon->run_folder, "lttng-sessiond.pid", NULL),
	                *pid = NULL;
	struct stat status;
	if (stat(path, &status) != 0 || !g_file_get_contents(path, &pid, NULL, NULL))
		return NULL;
	return g_strdup_printf("%s %jd.%09ld %" G_GUINT64_FORMAT "\n", g_strstrip(pid),
	                       (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
	                       proc_own_pid_space());
}

static char *mark_path(const struct daemon *daemon)
{
	return g_build_filename(daemon->run_folder, "started-by-gclife", NULL);
}

static void prepare_daemon(G_GNUC_UNUSED void *unused)
{
	sigset_t blocked;
	sigemptyset(&blocked);
	sigaddset(&blocked, SIGTERM); /* see daemon_guard.h */
	proc_raise_file_limit();      /* LTTng does this itself only for root */
	setsid();                     /* Ctrl-C is for the program */
	sigprocmask(SIG_SETMASK, &blocked, NULL);
}

/* Whether the process in the pid file is a daemon that has not ended. */
static bool has_process(const struct daemon *daemon)
{
	g_autofree char *identity = identify(daemon);
	g_autofree char *status =
	        identity ? proc_read((pid_t)g_ascii_strtoll(identity, NULL, 10), "status", NULL)
	                 : NULL;
	return status && g_str_has_prefix(status, "Name:\tlttng-sessiond\n") &&
	       !strstr(status, "\nState:\tZ");
}

static GStrv environment_of_daemon(const char *scratch)
{
	/* Without a timeout, one silent relay would block all of the daemon's sessions for good. */
	GStrv environment =
	        g_environ_setenv(g_get_environ(), "LTTNG_NETWORK_SOCKET_TIMEOUT", "10000", FALSE);
	g_autofree char *short_waits = preloads_path(SHORT_WAITS_FILE, scratch, NULL);
	if (short_waits)
		preloads_append(&environment, "LD_PRELOAD", short_waits);
	return environment;
}

/* With `may_retry`, it is no failure if someone else is starting a daemon at the same moment. */
static bool start(const struct daemon *daemon, const char *scratch, bool may_retry, GError **error)
{
	g_autofree char *complaint = NULL;
	g_autoptr(GError) cause = NULL;
	int status;
	g_auto(GStrv) environment = environment_of_daemon(scratch);
	if (!g_spawn_sync("/", (char *[]){"lttng-sessiond", "--daemonize", "--no-kernel", NULL},
	                  environment, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL,
	                  prepare_daemon, NULL, NULL, &complaint, &status, &cause))
		return fail(error, "%s. Install the package lttng-tools", cause->message);
	if (status != 0)
		return lttng_session_daemon_alive() == 1 ||
		       (may_retry && strstr(complaint, "already running")) ||
		       fail(error, "lttng-sessiond did not start: %s",
		            *g_strstrip(complaint) ? complaint : "run it by hand to see why");
	g_autofree char *identity = identify(daemon), *mark = mark_path(daemon);
	if (identity)
		daemon_guard_start((pid_t)g_ascii_strtoll(identity, NULL, 10), daemon->run_folder);
	return !identity || scratch_write(mark, identity, strlen(identity), error);
}

bool daemon_acquire(struct daemon *daemon, const char *scratch, GError **error)
{
	*daemon = (struct daemon){find_run_folder(scratch), -1, -1};
	if (!take_lock(daemon, error))
		return false;
	daemon->hold = daemon_guard_hold(daemon->run_folder);
	/*
	 * A daemon that is starting or stopping does not answer. We must not start a second one
	 * then, because the one that stops would remove the sockets of the new one.
	 */
	for (int tries = 0; tries <= TRIES && lttng_session_daemon_alive() != 1; tries++) {
		if (tries == QUIET_TRIES)
			notice("waiting for a session daemon that is starting or stopping");
		if (tries)
			g_usleep(RETRY_US);
		if ((tries == TRIES || !has_process(daemon)) &&
		    !start(daemon, scratch, tries < TRIES, error))
			return false;
	}
	return true;
}

static bool is_idle(void)
{
	struct lttng_session *sessions = NULL;
	int count = lttng_list_sessions(&sessions);
	free(sessions);
	return count == 0;
}

static void stop(pid_t pid)
{
	struct pollfd exit = {pidfd_open(pid, 0), POLLIN, 0};
	if (kill(pid, SIGINT) == 0 && exit.fd >= 0)
		poll(&exit, 1, STOP_TIMEOUT_MS);
	if (exit.fd >= 0)
		close(exit.fd);
}

void daemon_release(struct daemon *daemon)
{
	if (!daemon->run_folder)
		return;
	g_autofree char *mark = mark_path(daemon), *marked = NULL;
	if ((daemon->lock >= 0 || take_lock(daemon, NULL)) &&
	    g_file_get_contents(mark, &marked, NULL, NULL)) {
		g_autofree char *identity = identify(daemon);
		pid_t pid = (pid_t)g_ascii_strtoll(marked, NULL, 10);
		if (g_strcmp0(identity, marked) == 0 && pid > 1 && is_idle()) {
			stop(pid);
			g_unlink(mark);
		}
	}
	daemon_unlock(daemon);
	if (daemon->hold >= 0)
		close(daemon->hold);
	g_clear_pointer(&daemon->run_folder, g_free);
}
