#include "signal_witness.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

/* A service manager signals its processes one by one, so the witness may get its signal later. */
enum { PATIENCE_NS = 20 * 1000 * 1000 };

static pid_t witness = -1;
static int line = -1;

static _Noreturn void answer(int socket)
{
	prctl(PR_SET_NAME, "signal-witness"); /* `pkill gclife` must not reach the witness */
	dup2(socket, 0);
	closefrom(1);
	for (int signal; read(0, &signal, sizeof signal) == sizeof signal;) {
		sigset_t one;
		sigemptyset(&one);
		sigaddset(&one, signal);
		const bool saw =
		        sigtimedwait(&one, NULL, &(struct timespec){0, PATIENCE_NS}) == signal;
		send(0, &saw, sizeof saw, MSG_NOSIGNAL);
	}
	_exit(0);
}

void signal_witness_start(void)
{
	int ends[2];
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
		return;
	if ((witness = fork()) == 0)
		answer(ends[1]);
	close(ends[1]);
	line = ends[0];
}

bool signal_witness_saw(int signal)
{
	bool saw = false;
	if (witness > 0)
		kill(witness,
		     /* The witness stops with its group, and perhaps only gclife was continued. */
		     SIGCONT);
	return send(line, &signal, sizeof signal, MSG_NOSIGNAL) > 0 &&
	       read(line, &saw, sizeof saw) > 0 && saw;
}

void signal_witness_stop(void)
{
	close(line);
}
