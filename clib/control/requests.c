#include "requests.h"

#include "base/libc.h"
#include "commands.h"
#include "control.h"
#include "trace/provider.h"

#include <sys/auxv.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 10 };

/* Connects to the socket that the signal's value names, and answers one request there. */
static void call_back(uint64_t key)
{
	const struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
	struct sockaddr_un address;
	const socklen_t length = control_address(&address, key);
	int connection = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	if (connection < 0)
		return;
	const struct lttng_module *lttng = provider_lttng();
	if (lttng)
		connection = lttng->descriptors->keep(connection);
	setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
	setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
	if (connect(connection, (struct sockaddr *)&address, length) == 0)
		control_commands_answer(connection);
	if (lttng)
		lttng->descriptors->release(connection);
	else
		libc()->close(connection);
}

void requests_await(long milliseconds)
{
	sigset_t request;
	siginfo_t cause;
	sigemptyset(&request);
	sigaddset(&request, CONTROL_SIGNAL);
	if (sigtimedwait(&request, &cause,
	                 &(struct timespec){.tv_nsec = milliseconds * 1000 * 1000}) ==
	            CONTROL_SIGNAL &&
	    cause.si_code == SI_QUEUE && !getauxval(AT_SECURE))
		call_back((uintptr_t)cause.si_value.sival_ptr);
}
