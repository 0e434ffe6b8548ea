#include "daemon_guard.h"

#include <fcntl.h>
#include <glib.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/file.h>
#include <sys/pidfd.h>
#include <sys/prctl.h>
#include <unistd.h>

#define HOLD_FILE "gclife-recordings"

enum {
	LOOK_MS = 200,
	/* If the guard got no SIGTERM itself, the signal may be meant for the daemon alone. */
	LOOKS_FOR_DAEMON_ALONE = 10 * 1000 / LOOK_MS,
};

static int open_hold_file(const char *run_folder)
{
	g_autofree char *path = g_build_filename(run_folder, HOLD_FILE, NULL);
	return open(path, O_RDONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
}

int daemon_guard_hold(const char *run_folder)
{
	const int file = open_hold_file(run_folder);
	if (file >= 0)
		flock(file, LOCK_SH | LOCK_NB);
	return file;
}

/* The recorder has threads when it forks, so from here on only system calls are safe. */

/* The kernel shows the pending signals as 16 hexadecimal digits, with signal 1 in the last bit. */
static bool has_sigterm_pending(const char *status_path)
{
	static const char label[] = "\nShdPnd:\t";
	static char text[64 * 1024];
	enum { DIGITS = 16, BIT = SIGTERM - 1 };
	const int file = open(status_path, O_RDONLY);
	const ssize_t size = file < 0 ? -1 : read(file, text, sizeof text - 1);
	if (file >= 0)
		close(file);
	text[MAX(size, 0)] = '\0';
	const char *line = strstr(text, label);
	return line && strlen(line) >= strlen(label) + DIGITS &&
	       g_ascii_xdigit_value(line[strlen(label) + DIGITS - 1 - BIT / 4]) >> BIT % 4 & 1;
}

static bool was_signalled_too(void)
{
	sigset_t pending;
	return sigpending(&pending) == 0 && sigismember(&pending, SIGTERM);
}

/* The guard keeps none of the recorder's files open, since a caller may be waiting for their end.
 */
static _Noreturn void guard(pid_t daemon, const char *status_path, int hold)
{
	prctl(PR_SET_NAME, "daemon-guard"); /* `pkill lttng` and `pkill gclife` must not reach it */
	setsid();
	dup2(hold, 0);
	closefrom(1);
	if (chdir("/") != 0)
		_exit(1);
	struct pollfd end = {pidfd_open(daemon, 0), POLLIN, 0};
	for (int looks = 0; poll(&end, 1, LOOK_MS) <= 0 && kill(daemon, 0) == 0;) {
		if (!has_sigterm_pending(status_path))
			continue;
		if (flock(0, LOCK_EX | LOCK_NB) == 0 ||
		    (++looks > LOOKS_FOR_DAEMON_ALONE && !was_signalled_too())) {
			kill(daemon, SIGINT);
			break;
		}
	}
	_exit(0);
}

void daemon_guard_start(pid_t daemon, const char *run_folder)
{
	g_autofree char *status_path = g_strdup_printf("/proc/%d/status", daemon);
	const int hold = open_hold_file(run_folder);
	if (hold >= 0 && fork() == 0)
		guard(daemon, status_path, hold);
	if (hold >= 0)
		close(hold);
}
