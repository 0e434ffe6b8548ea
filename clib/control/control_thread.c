#include "control_thread.h"

#include "base/libc.h"
#include "base/process.h"
#include "base/threads.h"
#include "commands.h"
#include "control.h"
#include "trace/provider.h"

#include <sys/auxv.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 10, LOOK_NS = 100 * 1000 * 1000 };

static _Atomic bool is_running;

static void call_back(uint64_t key)
{
	const struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
	struct sockaddr_un address;
	const socklen_t length = control_address(&address, key);
	int line = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	if (line < 0)
		return;
	const struct lttng_module *lttng = provider_lttng();
	if (lttng)
		line = lttng->descriptors->keep(line);
	setsockopt(line, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
	setsockopt(line, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
	if (connect(line, (struct sockaddr *)&address, length) == 0)
		control_commands_answer(line);
	if (lttng)
		lttng->descriptors->release(line);
	else
		libc()->close(line);
}

static void *run(void *unused)
{
	sigset_t request;
	sigemptyset(&request);
	sigaddset(&request, CONTROL_SIGNAL);
	for (siginfo_t cause;;) {
		const struct timespec look = {.tv_nsec = LOOK_NS};
		const int signal =
		        sigtimedwait(&request, &cause, provider_awaits_daemon() ? &look : NULL);
		if (signal == CONTROL_SIGNAL && cause.si_code == SI_QUEUE && !getauxval(AT_SECURE))
			call_back((uintptr_t)cause.si_value.sival_ptr);
		else if (signal < 0 && !process_is_sandboxed() && provider_claim_loading())
			provider_load_lttng();
	}
	return unused;
}

bool control_thread_start(void)
{
	if (!atomic_exchange(&is_running, true))
		is_running = threads_start_helper(run, CONTROL_THREAD);
	return is_running;
}

void control_thread_forked(void)
{
	if (atomic_exchange(&is_running, false))
		control_thread_start();
}
