/* What a program can see of its signals, one feature for each argument. */
#define _GNU_SOURCE 1
#include <dlfcn.h>
#include <execinfo.h>
#include <gc.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

enum { ALARMS = 400 };

struct steady {
	long number;
};

struct sudden {
	long numbers[9];
};

void *volatile sink;
static volatile long alarms;
static sigjmp_buf way_back;

static void simple(int signal)
{
	(void)!write(STDOUT_FILENO, (char[]){(char)('A' + signal), '\n'}, 2);
}

static void detailed(int signal, siginfo_t *info, void *context)
{
	sigset_t blocked;
	sigprocmask(SIG_BLOCK, NULL, &blocked);
	dprintf(STDOUT_FILENO, "detailed %d %d %d %d %d %d\n", signal, info->si_code,
	        info->si_value.sival_int, !context, sigismember(&blocked, signal),
	        sigismember(&blocked, SIGHUP));
}

static const char *name_of(sighandler_t handler)
{
	if (handler == SIG_DFL || handler == SIG_IGN)
		return handler == SIG_DFL ? "default" : "ignored";
	if (handler == SIG_HOLD || handler == SIG_ERR)
		return handler == SIG_HOLD ? "held" : "error";
	return handler == simple                     ? "simple"
	       : (void *)handler == (void *)detailed ? "detailed"
	                                             : "other";
}

static void show_all(const char *after)
{
	for (int signal = 0; signal <= NSIG; signal++) {
		struct sigaction action = {0};
		const int result = sigaction(signal, NULL, &action);
		dprintf(STDOUT_FILENO, "%s: %d %d %s %x %d\n", after, signal, result,
		        name_of(action.sa_handler), (unsigned)action.sa_flags,
		        sigismember(&action.sa_mask, SIGHUP));
	}
}

static void dispositions(void)
{
	show_all("");
	struct sigaction action = {.sa_sigaction = detailed,
	                           .sa_flags = (int)(SA_SIGINFO | SA_RESETHAND | SA_NODEFER)};
	sigaddset(&action.sa_mask, SIGHUP);
	sigaction(SIGUSR1, &action, &action);
	show_all(name_of(action.sa_handler));
	sigqueue(getpid(), SIGUSR1, (union sigval){42});
	show_all(name_of(signal(SIGINT, simple)));
	(void)raise(SIGINT);
	(void)raise(SIGUSR2);
	show_all(name_of(signal(SIGINT, SIG_IGN)));
	show_all(name_of(signal(SIGKILL, simple)));
	show_all(name_of(sysv_signal(SIGTERM, simple)));
	(void)raise(SIGTERM);
	siginterrupt(SIGUSR2, 1);
	show_all(name_of(sigset(SIGQUIT, SIG_HOLD)));
	show_all(name_of(sigset(SIGQUIT, simple)));
}

/* libgc cannot be entered twice, so a handler that would use it must know that it is not at work.
 */
static bool is_in_libgc(void)
{
	void *frames[32];
	struct dl_find_object libgc, found;
	_dl_find_object((void *)GC_get_version, &libgc);
	for (int i = backtrace(frames, 32); i-- > 0;)
		if (_dl_find_object(frames[i], &found) == 0 &&
		    found.dlfo_link_map == libgc.dlfo_link_map)
			return true;
	return false;
}

static void allocate_suddenly(int signal)
{
	if (signal && alarms < ALARMS && !is_in_libgc()) {
		void *object = GC_MALLOC(sizeof(struct sudden));
		if (alarms++ % 2)
			GC_FREE(object);
	}
}

static void jump_back(int signal)
{
	if (signal && alarms < ALARMS && !is_in_libgc()) {
		alarms++;
		siglongjmp(way_back, 1);
	}
}

/* It prints how many it made itself. */
static void work_under_alarms(sighandler_t handler)
{
	static volatile long made;
	is_in_libgc(); /* the first backtrace loads a library */
	if (!sigsetjmp(way_back, 1)) {
		(void)signal(SIGALRM, handler);
		setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
	}
	for (; alarms < ALARMS; made++)
		sink = GC_NEW(struct steady);
	(void)signal(SIGALRM, SIG_IGN);
	printf("%ld\n", made + 1);
}

int main(int count, char **arguments)
{
	GC_INIT();
	(void)signal(SIGUSR2, simple);
	sink = GC_NEW(struct steady);
	if (count > 1 && strcmp(arguments[1], "dispositions") == 0)
		dispositions();
	else
		work_under_alarms(count > 1 ? jump_back : allocate_suddenly);
}
