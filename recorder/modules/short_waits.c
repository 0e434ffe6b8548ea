/*
 * A library that gclife preloads into a session daemon that it starts, and so into that daemon's
 * consumer daemon too.
 *
 * In a few places the daemons check a condition, sleep for a fixed time, and check it again. Those
 * sleeps are most of the time that a short recording takes, and LTTng has no settings for them.
 * This library makes each of them shorter. The daemons still wait until each condition holds, so
 * they start and stop in the usual order. If a release of LTTng sleeps for other times, nothing
 * changes.
 *
 * The library also shortens the loops in which the daemons close every possible descriptor.
 */
#undef _FORTIFY_SOURCE /* which would define poll() in the header */
#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { NS_IN_US = 1000, US_IN_MS = 1000, MS_IN_S = 1000 };
enum { NS_IN_MS = NS_IN_US * US_IN_MS, US_IN_S = US_IN_MS * MS_IN_S };

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

/*
 * The consumer daemon checks every 100 ms whether its own threads have started, and every 200 ms
 * whether one of them has written a session's metadata.
 */
int usleep(useconds_t time)
{
	enum { START_US = 100 * US_IN_MS, METADATA_US = 200 * US_IN_MS, SHORT_US = 2 * US_IN_MS };
	const long wanted = time == START_US || time == METADATA_US ? SHORT_US : time;
	return nanosleep(&(struct timespec){wanted / US_IN_S, wanted % US_IN_S * NS_IN_US}, NULL);
}

/* liburcu sleeps for 10 ms around each batch of callbacks, and a daemon's exit waits for several.
 */
int poll(struct pollfd *files, nfds_t count, int timeout)
{
	enum { USUAL_MS = 10, SHORT_MS = 1 };
	const long wanted = !count && timeout == USUAL_MS ? SHORT_MS : timeout;
	const struct timespec time = {wanted / MS_IN_S, wanted % MS_IN_S * NS_IN_MS};
	return ppoll(files, count, wanted < 0 ? NULL : &time, NULL);
}

/*
 * After a session is destroyed, the session daemon checks every 500 ms whether its files are
 * complete. It sets this timer anew for each check, and does not exit before one has succeeded.
 */
int timer_settime(timer_t timer, int flags, const struct itimerspec *time, struct itimerspec *old)
{
	enum { USUAL_NS = 500 * NS_IN_MS, SHORT_NS = 5 * NS_IN_MS };
	static const struct itimerspec soon = {.it_value.tv_nsec = SHORT_NS};
	__typeof__(timer_settime) *real = dlsym(RTLD_NEXT, "timer_settime");
	const int is_check = !flags && time && !time->it_interval.tv_sec &&
	                     !time->it_interval.tv_nsec && !time->it_value.tv_sec &&
	                     time->it_value.tv_nsec == USUAL_NS;
	return real(timer, flags, is_check ? &soon : time, old);
}

long __sysconf(int name); /* NOLINT(*-reserved-identifier,cert-dcl*): glibc's other name for it */

/* Returns a number above all of the process's descriptors, or 0 if /proc does not tell. */
static long size_of_descriptor_table(void)
{
	static const char label[] = "\nFDSize:";
	char text[1024] = "";
	const int file = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
	if (file < 0)
		return 0;
	const char *line = read(file, text, sizeof text - 1) > 0 ? strstr(text, label) : NULL;
	close(file);
	return line ? strtol(line + strlen(label), NULL, 10) : 0;
}

/*
 * LTTng asks for _SC_OPEN_MAX only in a new process, for a loop that closes every descriptor below
 * it. There are three such loops, and the limit is often a million or more.
 */
long sysconf(int name)
{
	enum { USUAL_LIMIT = 1024 };
	static _Thread_local pid_t measured;
	static _Thread_local long size;
	if (name == _SC_OPEN_MAX && measured != getpid()) {
		measured = getpid();
		size = size_of_descriptor_table();
	}
	if (name != _SC_OPEN_MAX || !size)
		return __sysconf(name);
	return size > USUAL_LIMIT ? size : USUAL_LIMIT;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
