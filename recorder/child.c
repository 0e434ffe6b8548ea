#include "child.h"

#include "notice.h"
#include "signal_witness.h"

#include <signal.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGCHLD, SIGPIPE};
static struct sigaction original_actions[G_N_ELEMENTS(signals)];
static sigset_t held, original;

void child_hold_signals(void)
{
	static const int job_control[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT};
	sigfillset(&held);
	for (size_t i = 0; i < G_N_ELEMENTS(job_control); i++)
		sigdelset(&held, job_control[i]);
	for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
		sigaction(signals[i], NULL, &original_actions[i]);
	sigprocmask(SIG_BLOCK, &held, &original);
	sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
}

static bool asks_to_stop(int signal)
{
	return signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGQUIT;
}

/* Takes pending signals until one asks us to stop. Returns that signal, or 0. */
static int take_interruption(void)
{
	int signal;
	do
		signal = sigtimedwait(&held, NULL, &(struct timespec){0});
	while (signal > 0 && !asks_to_stop(signal));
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

/* The signals that end a recording. Under nohup, SIGHUP is not among them. */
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

/* GLib resets most of these signals in a child, but the program must inherit their actions. */
static void prepare_child(void *data)
{
	const int *streams = data;
	for (int i = 0; streams && i <= STDERR_FILENO; i++)
		dup2(streams[i], i);
	for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
		sigaction(signals[i], &original_actions[i], NULL);
	sigprocmask(SIG_SETMASK, &original, NULL);
}

/* Forwards a signal, unless it was sent to the whole group and so reached the program already. */
static void pass_on(pid_t program, const siginfo_t *info)
{
	const int signal = info->si_signo;
	if (signal == SIGCHLD || (info->si_code == SI_USER && info->si_pid == getpid()) ||
	    (signal_witness_saw(signal) && getpgid(program) == getpgrp()))
		return;
	if (info->si_code == SI_QUEUE)
		sigqueue(program, signal, info->si_value);
	else
		kill(program, signal);
}

/*
 * Returns whether the program has ended. Other children are reaped too, because gclife inherits
 * orphans when it is the first process of a container.
 */
static bool reap(pid_t program, int *wait_status, struct rusage *usage)
{
	pid_t pid;
	do
		pid = wait4(-1, wait_status, WNOHANG, usage);
	while (pid > 0 && pid != program);
	return pid != 0;
}

bool child_run(char **command, char **environment, struct outcome *outcome, GError **error)
{
	return child_run_on(command, environment, NULL, outcome, error);
}

bool child_run_on(char **command, char **environment, const int *streams, struct outcome *outcome,
                  GError **error)
{
	enum { NS_IN_US = 1000 };
	*outcome = (struct outcome){.wait_status = W_EXITCODE(0, take_interruption())};
	if (outcome->wait_status)
		return true;
	pid_t program;
	const GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_CHILD_INHERITS_STDIN |
	                          G_SPAWN_LEAVE_DESCRIPTORS_OPEN | G_SPAWN_DO_NOT_REAP_CHILD;
	signal_witness_start();
	const gint64 start = g_get_monotonic_time();
	const bool runs = g_spawn_async(NULL, command, environment, flags, prepare_child,
	                                (void *)streams, &program, error);
	while (runs && !reap(program, &outcome->wait_status, &outcome->usage)) {
		siginfo_t info;
		if (sigtimedwait(&held, &info, &(struct timespec){.tv_sec = 1}) <= 0)
			continue;
		pass_on(program, &info);
		outcome->was_interrupted |= asks_to_stop(info.si_signo);
	}
	outcome->elapsed_ns = runs ? (uint64_t)(g_get_monotonic_time() - start) * NS_IN_US : 0;
	signal_witness_stop();
	return runs;
}

bool child_await_descendants(bool (*remain)(void *data), void *data, bool was_interrupted)
{
	enum { LOOK_NS = 50 * 1000 * 1000, LOOKS_A_SECOND = 20 };
	for (int looks = 1; remain(data); looks++) {
		reap(0, NULL, NULL);
		const bool stops =
		        asks_to_stop(sigtimedwait(&held, NULL, &(struct timespec){0, LOOK_NS}));
		if (stops || (was_interrupted && looks == LOOKS_A_SECOND)) {
			notice("processes that the program started are still running, and are no "
			       "longer traced");
			return false;
		}
		if (looks == LOOKS_A_SECOND)
			notice("the program has ended; waiting for processes that it started. "
			       "Ctrl-C "
			       "ends the "
			       "recording");
	}
	return true;
}
