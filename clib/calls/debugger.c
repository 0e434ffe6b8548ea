#include "debugger.h"

#include "base/libc.h"
#include "call_state.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

enum { POLL_NS = 20 * 1000 * 1000 };

static void (*_Atomic program_handler)(const struct gclife_call *call);

void gclife_on_debug(void (*handler)(const struct gclife_call *call))
{
	program_handler = handler;
}

static bool has_debugger(void)
{
	char status[512] = "";
	const int file = open("/proc/thread-self/status", O_RDONLY | O_CLOEXEC);
	if (file >= 0) {
		(void)!read(file, status, sizeof status - 1);
		libc()->close(file);
	}
	const char *line = strstr(status, "\nTracerPid:\t");
	return line && line[strlen("\nTracerPid:\t")] != '0';
}

static void ignore(__attribute__((unused)) int signal)
{
}

/*
 * Raises SIGTRAP for the debugger. strace also looks like a debugger, but it passes the signal on,
 * so a handler is installed to keep the signal from ending the program.
 */
static void trap(void)
{
	static pthread_mutex_t trapping = PTHREAD_MUTEX_INITIALIZER;
	struct sigaction before;
	sigset_t only, mask;
	sigemptyset(&only);
	sigaddset(&only, SIGTRAP);
	pthread_mutex_lock(&trapping);
	libc()->sigaction(SIGTRAP, &(struct sigaction){.sa_handler = ignore}, &before);
	pthread_sigmask(SIG_UNBLOCK, &only, &mask);
	(void)raise(SIGTRAP);
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
	libc()->sigaction(SIGTRAP, &before, NULL);
	pthread_mutex_unlock(&trapping);
}

static void wait_for_debugger(struct call_state *thread, const struct function *function)
{
	int cancellation;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
	for (thread->stopped = true; thread->stopped && function->active & GCLIFE_DEBUG;) {
		if (has_debugger()) {
			trap();
			break;
		}
		nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL);
	}
	thread->stopped = false;
	pthread_setcancelstate(cancellation, NULL);
}

void debugger_stop(struct call_state *thread, const struct function *function,
                   const struct gclife_call *call)
{
	if (own_calls.in_callback)
		return;
	const int error = errno;
	void (*handler)(const struct gclife_call *) = program_handler;
	own_calls.in_callback++;
	if (handler)
		handler(call);
	else
		wait_for_debugger(thread, function);
	own_calls.in_callback--;
	errno = error;
}

long debugger_continue(uint32_t id)
{
	long count = 0;
	FOR_EACH_CALL_STATE (thread)
		if (!id || thread->id == id)
			count += atomic_exchange(&thread->stopped, false);
	return count;
}
