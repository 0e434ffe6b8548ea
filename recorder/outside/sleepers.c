#include "sleepers.h"

#include "recorder/proc.h"

#include <glib.h>
#include <sched.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

struct sleeper sleeper_of(pid_t thread)
{
	g_autofree char *line = proc_read(thread, "syscall", NULL);
	struct sleeper sleeper = {.call = -1};
	char *at = line;
	if (!line || !g_ascii_isdigit(*line))
		return sleeper;
	sleeper.call = g_ascii_strtoll(at, &at, 10);
	for (size_t i = 0; i < G_N_ELEMENTS(sleeper.arguments); i++)
		sleeper.arguments[i] = g_ascii_strtoull(at, &at, 16);
	sleeper.stack = g_ascii_strtoull(at, &at, 16);
	return sleeper;
}

/* A small write to a pipe is atomic, and no signal interrupts a write to a regular file. */
static bool is_whole_write(pid_t thread, const struct sleeper *sleeper)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/fd/%d", thread, (int)*sleeper->arguments);
	const size_t size = sleeper->call == SYS_write ? sleeper->arguments[2] : SIZE_MAX;
	struct stat file;
	return size <= 1 ||
	       (stat(path, &file) == 0 &&
	        (S_ISREG(file.st_mode) || (S_ISFIFO(file.st_mode) && size <= PIPE_BUF)));
}

bool sleeper_is_in_transfer(pid_t thread, const struct sleeper *sleeper)
{
	switch (sleeper->call) {
	case SYS_write:
	case SYS_writev:
	case SYS_pwritev2:
	case SYS_sendfile:
		return !is_whole_write(thread, sleeper);
	case SYS_sendto:
	case SYS_sendmsg:
	case SYS_sendmmsg:
		return true;
	case SYS_recvfrom:
		return sleeper->arguments[3] & MSG_WAITALL;
	case SYS_recvmsg:
		return sleeper->arguments[2] & MSG_WAITALL;
	default:
		return false;
	}
}

struct timeout_argument sleeper_timeout(long call)
{
	switch (call) {
#ifdef SYS_epoll_wait
	case SYS_epoll_wait:
#endif
	case SYS_epoll_pwait:
		return (struct timeout_argument){3, false};
	case SYS_rt_sigtimedwait:
		return (struct timeout_argument){2, true};
	case SYS_epoll_pwait2:
	case SYS_semtimedop:
		return (struct timeout_argument){3, true};
	case SYS_io_getevents:
		return (struct timeout_argument){4, true};
	default:
		return (struct timeout_argument){-1, false};
	}
}

/* Returns the number that follows a label in /proc/THREAD/sched, or 0. */
static double scheduler_figure(const char *text, const char *label)
{
	const char *line = text ? strstr(text, label) : NULL,
	           *colon = line ? strchr(line, ':') : NULL;
	return colon ? g_ascii_strtod(colon + 1, NULL) : 0;
}

static uint64_t switches_in(const char *text)
{
	return (uint64_t)scheduler_figure(text, "\nnr_switches");
}

/* Returns the scheduler's clock in milliseconds, as a processor has it, or 0. */
static double clock_of(int processor)
{
	cpu_set_t usual, one;
	CPU_ZERO(&one);
	if (processor < 0 || processor >= CPU_SETSIZE || sched_getaffinity(0, sizeof usual, &usual))
		return 0;
	CPU_SET((size_t)processor, &one);
	if (sched_setaffinity(0, sizeof one, &one) != 0)
		return 0;
	sched_yield(); /* brings our own figure up to date */
	g_autofree char *own = proc_read(gettid(), "sched", NULL);
	sched_setaffinity(0, sizeof usual, &usual);
	return scheduler_figure(own, "\nse.exec_start");
}

/*
 * The scheduler notes when a thread last ran. Each processor has its own clock for that, which may
 * run a little faster than the clock of timeouts.
 */
void sleeper_find_start(pid_t thread, struct sleeper *sleeper)
{
	enum { LAST_PROCESSOR = 39 };
	static const double slowest_rate = 0.999;
	g_autofree char *text = proc_read(thread, "sched", NULL);
	const double last_ran = scheduler_figure(text, "\nse.exec_start"),
	             now = clock_of((int)proc_stat_field(thread, LAST_PROCESSOR));
	sleeper->switches = switches_in(text);
	if (last_ran > 0 && now > last_ran)
		sleeper->began =
		        g_get_monotonic_time() - (int64_t)((now - last_ran) * 1000 * slowest_rate);
}

/* The stop itself takes the thread off a processor once. */
bool sleeper_slept_until_stop(pid_t thread, const struct sleeper *sleeper)
{
	g_autofree char *text = proc_read(thread, "sched", NULL);
	return switches_in(text) == sleeper->switches + 1;
}
