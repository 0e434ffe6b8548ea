/*
 * A library that gclife preloads into a session daemon that it starts, and so into that daemon's
 * consumer daemon too.
 *
 * In a few places the daemons check a condition, sleep for a fixed time, and check it again. Those
 * sleeps are most of the time that a short recording takes, and LTTng has no settings for them.
 * This library makes each of them shorter. The daemons still wait until each condition holds, so
 * they start and stop in the usual order. If a release of LTTng sleeps for other times, nothing
 * changes.
 */
#undef _FORTIFY_SOURCE /* which would define poll() in the header */
#include <dlfcn.h>
#include <poll.h>
#include <stddef.h>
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

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
