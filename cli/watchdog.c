#include "watchdog.h"

#include "messages.h"
#include "recorder/child.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { QUIET_MS = 5 * 1000, DEADLINE_MS = 60 * 1000 };

static struct {
	GThread *thread;
	int done, status;
	bool has_deadline;
} dog;

static void *watch(G_GNUC_UNUSED void *unused)
{
	struct pollfd ends[] = {{dog.done, POLLIN, 0}, {-1, POLLIN, 0}};
	if (poll(ends, 1, QUIET_MS) != 0)
		return NULL;
	ends[1].fd = child_watch_signals();
	child_drop_signals(); /* earlier signals were meant to end the recording */
	say("waiting for LTTng%s; Ctrl-C gives up", dog.has_deadline ? " and the relay" : "");
	poll(ends, G_N_ELEMENTS(ends), dog.has_deadline ? DEADLINE_MS - QUIET_MS : -1);
	close(ends[1].fd);
	if (ends[0].revents)
		return NULL;
	say("gave up; the trace is incomplete, and its session stays until the next recording");
	_exit(dog.status);
}

void watchdog_start(bool has_deadline, int status)
{
	dog.done = eventfd(0, EFD_CLOEXEC);
	dog.has_deadline = has_deadline;
	dog.status = status;
	dog.thread = dog.done < 0 ? NULL : g_thread_try_new("watchdog", watch, NULL, NULL);
}

void watchdog_stop(void)
{
	eventfd_write(dog.done, 1);
	g_clear_pointer(&dog.thread, g_thread_join);
	close(dog.done);
}
