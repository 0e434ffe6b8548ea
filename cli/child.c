#include "child.h"

#include "cli.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

static sigset_t held, original;
static struct sigaction original_on_child;

void child_hold_signals(void)
{
	static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGCHLD, SIGPIPE};
	sigemptyset(&held);
	for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
		sigaddset(&held, signals[i]);
	sigprocmask(SIG_BLOCK, &held, &original);
	sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &original_on_child);
}

/* The next waiting signal that asks us to stop, or 0. */
static int take_interruption(void)
{
	int signal;
	do
		signal = sigtimedwait(&held, NULL, &(struct timespec){0});
	while (signal == SIGCHLD || signal == SIGPIPE);
	return MAX(signal, 0);
}

void child_release_signals(void)
{
	while (take_interruption())
		continue;
	sigprocmask(SIG_SETMASK, &original, NULL);
}

/* GLib resets SIGPIPE, which the program should inherit like the others. */
static void restore_signals(void *on_pipe)
{
	sigaction(SIGPIPE, on_pipe, NULL);
	sigaction(SIGCHLD, &original_on_child, NULL);
	sigprocmask(SIG_SETMASK, &original, NULL);
}

/* False when no descendant is left. Sets *program to 0 when it has ended. */
static bool reap(pid_t *program, int *wait_status)
{
	int status;
	pid_t pid;
	while ((pid = waitpid(-1, &status, WNOHANG)) > 0)
		if (pid == *program) {
			*wait_status = status;
			*program = 0;
		}
	return pid == 0;
}

static void wait_for_all(pid_t program, int *wait_status)
{
	bool interrupted = false, explained = false;
	while (reap(&program, wait_status)) {
		siginfo_t info;
		int signal = sigtimedwait(&held, &info, &(struct timespec){.tv_sec = 1});
		bool asks_to_stop = signal > 0 && signal != SIGCHLD && signal != SIGPIPE;
		/* What the terminal sends has reached the program already. */
		if (asks_to_stop && program && info.si_code != SI_KERNEL)
			kill(program, signal);
		interrupted |= asks_to_stop;
		if (!program && signal < 0 && !interrupted && !explained)
			say("the program has ended; waiting for processes that it started. Ctrl-C "
			    "ends the recording");
		explained |= !program && signal < 0;
		if (!program && interrupted && signal != SIGCHLD) {
			say("processes that the program started are still running, and are no "
			    "longer traced");
			return;
		}
	}
}

bool child_run(char **command, char **environment, int *wait_status, GError **error)
{
	*wait_status = W_EXITCODE(0, take_interruption());
	if (*wait_status)
		return true;
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	pid_t program;
	GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_CHILD_INHERITS_STDIN |
	                    G_SPAWN_LEAVE_DESCRIPTORS_OPEN | G_SPAWN_DO_NOT_REAP_CHILD;
	struct sigaction on_pipe;
	sigaction(SIGPIPE, NULL, &on_pipe);
	if (!g_spawn_async(NULL, command, environment, flags, restore_signals, &on_pipe, &program,
	                   error))
		return false;
	wait_for_all(program, wait_status);
	return true;
}
