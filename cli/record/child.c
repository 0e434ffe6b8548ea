#include "child.h"

#include "cli.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGCHLD, SIGPIPE};
static struct sigaction original_actions[G_N_ELEMENTS(signals)];
static sigset_t held, original;

void child_hold_signals(void)
{
	sigemptyset(&held);
	for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
		sigaddset(&held, signals[i]);
		sigaction(signals[i], NULL, &original_actions[i]);
	}
	sigprocmask(SIG_BLOCK, &held, &original);
	sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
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

void child_drop_signals(void)
{
	while (take_interruption())
		continue;
}

void child_release_signals(void)
{
	child_drop_signals();
	sigprocmask(SIG_SETMASK, &original, NULL);
}

/* Under nohup, a hang-up is not one of them. */
static sigset_t stop_signals(void)
{
	sigset_t set;
	sigemptyset(&set);
	for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
		if (signals[i] != SIGCHLD &&
		    !(signals[i] == SIGHUP && original_actions[i].sa_handler == SIG_IGN))
			sigaddset(&set, signals[i]);
	return set;
}

bool child_is_asked_to_stop(void)
{
	sigset_t waiting, wanted = stop_signals();
	sigpending(&waiting);
	sigandset(&waiting, &waiting, &wanted);
	return !sigisemptyset(&waiting);
}

int child_watch_signals(void)
{
	const sigset_t wanted = stop_signals();
	return signalfd(-1, &wanted, SFD_CLOEXEC);
}

/* GLib resets most of these, and the program should inherit them, as under nohup. */
static void restore_signals(G_GNUC_UNUSED void *unused)
{
	for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
		sigaction(signals[i], &original_actions[i], NULL);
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
	if (!g_spawn_async(NULL, command, environment, flags, restore_signals, NULL, &program,
	                   error))
		return false;
	wait_for_all(program, wait_status);
	return true;
}
