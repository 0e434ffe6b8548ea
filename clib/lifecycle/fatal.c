#include "fatal.h"

#include "base/libc.h"
#include "base/lock.h"
#include "base/process.h"
#include "base/signal_stack.h"
#include "ending.h"
#include "interruption.h"
#include "kernel.h"
#include "libgc/libgc.h"
#include "precedence.h"
#include "spare_stack.h"
#include "trace/output.h"
#include "trace/ring_writer.h"

#include <errno.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

enum { RETRY_NS = 100 * 1000, STACK_NEEDED = 768 };
static const uint64_t second = 1000000000;
/* How long a signal may be put off in the hope of a moment outside libgc and the runtime. */
static const uint64_t patience = 2 * second;
static const uint64_t time_to_write = 5 * second;

static struct death {
	_Atomic enum { ALIVE, CLAIMED, WAITING, WRITING } stage;
	siginfo_t cause;           /* the first fatal signal; valid from WAITING on */
	uint64_t since;            /* when that signal arrived */
	_Atomic uint64_t deadline; /* when the last records must be written */
	int timer;                 /* the kernel's id of the timer, or -1 */
} death;

static THREAD_LOCAL bool is_dying;
static _Atomic bool given_up[NSIG];

static bool is_among(int signal, const int *signals)
{
	while (*signals && *signals != signal)
		signals++;
	return *signals;
}

bool fatal_action(int signal, struct sigaction *action)
{
	static const int others[] = {SIGKILL, SIGSTOP, SIGCHLD, SIGCONT,  SIGTSTP,
	                             SIGTTIN, SIGTTOU, SIGURG,  SIGWINCH, 0};
	*action = (struct sigaction){.sa_sigaction = fatal_catch,
	                             .sa_flags = SA_SIGINFO | SA_RESTART |
	                                         (signal == SIGSEGV ? SA_ONSTACK : 0)};
	sigfillset(&action->sa_mask);
	return !is_among(signal, others) && getpid() != 1;
}

static bool dumps_core(int signal)
{
	static const int dumping[] = {SIGQUIT, SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE,
	                              SIGSEGV, SIGSYS, SIGXCPU, SIGXFSZ, 0};
	struct rlimit limit;
	return is_among(signal, dumping) && getrlimit(RLIMIT_CORE, &limit) == 0 && limit.rlim_cur;
}

/*
 * Returns false if there is not enough stack left to switch to the spare stack. A signal stack is
 * often small, and the kernel's signal frame may have taken nearly all of it.
 */
static bool has_room(void)
{
	const struct signal_entry *entry = signal_stack_entry();
	if (!entry || (char *)FRAME - (char *)entry->stack.ss_sp > STACK_NEEDED)
		return true;
	ring_foretell(WIRE_OBSTACLE_SMALL_SIGNAL_STACK);
	return false;
}

static void set_timer(uint64_t delay)
{
	const struct itimerspec once = {
	        .it_value = {(time_t)(delay / second), (long)(delay % second)}};
	kernel_call(SYS_timer_settime, death.timer, 0, &once, NULL);
}

/*
 * Keeps the first fatal signal as the cause of death, and creates a timer that sends that signal.
 */
static void note_cause(const siginfo_t *info)
{
	if (atomic_compare_exchange_strong(&death.stage, &(__typeof__(+death.stage)){ALIVE},
	                                   CLAIMED)) {
		struct sigevent expiry = {.sigev_notify = SIGEV_SIGNAL,
		                          .sigev_signo = info->si_signo};
		death.cause = *info;
		death.since = clock_now();
		if (kernel_call(SYS_timer_create, CLOCK_MONOTONIC, &expiry, &death.timer) != 0)
			death.timer = -1;
		death.stage = WAITING;
	}
	/* Another thread may be in the block above at this very moment. */
	while (death.stage == CLAIMED)
		sched_yield();
}

static void unblock(int signal)
{
	sigset_t one;
	sigemptyset(&one);
	sigaddset(&one, signal);
	pthread_sigmask(SIG_UNBLOCK, &one, NULL);
}

/*
 * Ends the process by the default action of the signal. Given the context of a handler, the signal
 * is delivered when that handler returns. If `context` is null, it is delivered at once.
 */
static void die(const siginfo_t *cause, ucontext_t *context)
{
	if (process_is_own())
		given_up[cause->si_signo] = true;
	libc()->sigaction(cause->si_signo, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
	if (context && signal_send_again(cause)) {
		sigdelset(&context->uc_sigmask, cause->si_signo);
		return;
	}
	unblock(cause->si_signo);
	(void)raise(cause->si_signo);
}

static bool is_overdue(void)
{
	return death.deadline && clock_now() >= death.deadline;
}

/*
 * The first thread to get here writes the last records. Any other thread waits for the process to
 * end, unless `can_go_on` says that it can continue as if the signal had not come. Continuing is
 * better, since the thread may hold a lock of the program's that the last collection needs. Returns
 * false if the thread is to continue, and true if the caller should end the process.
 *
 * A thread that writes or waits has all signals unblocked. It must receive the timer's signal, the
 * signals by which libgc stops threads, and any fault in the runtime, which must not replace the
 * original cause of death.
 */
static bool write_or_wait(bool can_go_on)
{
	if (lock_is_held() || death.timer < 0) {
		ring_foretell(lock_is_held() ? WIRE_OBSTACLE_IN_RUNTIME : WIRE_OBSTACLE_NO_TIMER);
		return true;
	}
	const bool is_first = atomic_exchange(&death.stage, WRITING) != WRITING;
	if (!is_first && can_go_on)
		return false;
	const uint64_t start = clock_now();
	sigset_t none, before;
	sigemptyset(&none);
	is_dying = true;
	if (is_first) {
		death.deadline = start + time_to_write;
		set_timer(time_to_write);
	}
	/*
	 * Disable collections. One in another thread would scan this thread from the spare stack to
	 * its own stack, across unmapped memory.
	 */
	if (spare_stack_is_in_use() && libgc.disabled_count)
		__atomic_fetch_add(libgc.disabled_count, 1, __ATOMIC_SEQ_CST);
	pthread_sigmask(SIG_SETMASK, &none, &before);
	if (is_first)
		ending_by_signal(dumps_core(death.cause.si_signo));
	while (!is_first && clock_now() - start < time_to_write)
		sleep(1);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return true;
}

/* A fault or an abort() must end the process now. Any other signal could have come a bit later. */
static bool can_wait(const siginfo_t *info)
{
	return !signal_is_fault(info) && !(info->si_signo == SIGABRT && info->si_code == SI_TKILL &&
	                                   info->si_pid == getpid());
}

/*
 * Returns true if the signal interrupted libgc or the runtime, where no collection can run. The
 * handler may then return and try again later. The interrupted code is not the program's, so none
 * of the program's system calls fails with EINTR.
 */
static __attribute__((noinline)) bool is_bad_moment(void)
{
	if (lock_is_held() || ending_is_under_way_here())
		return true;
	struct stack_capture stack;
	unwind_stack(&stack);
	return signal_interrupted_libgc(&stack) || signal_interrupted_runtime(&stack);
}

/*
 * libgc leaves SIGINT and SIGTERM unblocked in a thread that it has stopped. If such a thread wakes
 * and sees the world restarting before its restart signal arrives, libgc 8.2 miscounts its threads
 * and hangs. So the handler does not return until the restart signal is pending.
 */
static void await_restart(const ucontext_t *context)
{
	enum { MOST_LOOKS = 1000 };
	const int restart = libgc.GC_get_thr_restart_signal ? libgc.GC_get_thr_restart_signal() : 0;
	sigset_t pending;
	if (!processor_returns_eintr(context) || sigismember(&context->uc_sigmask, restart) != 1)
		return;
	for (int i = 0; i < MOST_LOOKS && !sigpending(&pending) && !sigismember(&pending, restart);
	     i++)
		nanosleep(&(struct timespec){.tv_nsec = RETRY_NS}, NULL);
}

/* Puts the signal off if this is a bad moment, and returns true if it did. The timer resends it. */
static bool comes_again_later(const siginfo_t *info, const ucontext_t *context)
{
	if (death.timer < 0 || !can_wait(info) || !is_bad_moment())
		return false;
	await_restart(context);
	if (death.stage == WRITING)
		return true;
	precedence_take();
	const uint64_t waited = clock_now() - death.since;
	set_timer(RETRY_NS);
	/* If a thread has just begun to write, the line above replaced its timeout. */
	if (death.stage == WRITING)
		set_timer(time_to_write);
	return waited < patience;
}

struct delivery {
	const siginfo_t *info;
	ucontext_t *context;
};

static void take_signal(void *data)
{
	const struct delivery *signal = data;
	note_cause(signal->info);
	if (is_overdue() || (is_dying && !can_wait(signal->info))) {
		die(&death.cause, signal->context);
	} else if (!is_dying && !comes_again_later(signal->info, signal->context)) {
		if (write_or_wait(can_wait(signal->info) &&
		                  !processor_returns_eintr(signal->context)))
			die(&death.cause, signal->context);
	}
}

void fatal_catch(int signal, siginfo_t *info, void *context)
{
	const int error = errno;
	(void)signal;
	if (signal_stack_is_ours(context) && !signal_is_overflow(info, context) &&
	    signal_moves_to_own_stack(info, context))
		return;
	signal_stack_note_entry(context);
	if (!process_is_own() || (death.stage == ALIVE && (!output_is_open() || !has_room())))
		die(info, context);
	else
		spare_stack_call(take_signal, &(struct delivery){info, context});
	errno = error;
}

static void end_if_aborting(void *info)
{
	if (!signal_interrupted_abort())
		return;
	sigset_t all;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, NULL);
	note_cause(info);
	write_or_wait(false);
}

void fatal_after_abort_handler(siginfo_t *info)
{
	if (process_is_own() && output_is_open() && has_room())
		spare_stack_call(end_if_aborting, info);
}

bool fatal_is_under_way_here(void)
{
	return is_dying;
}

bool fatal_has_given_up(int signal)
{
	return given_up[signal];
}

void fatal_give_way(void)
{
	if (death.stage < WAITING || !process_is_own())
		return;
	if (!is_dying)
		write_or_wait(false);
	die(&death.cause, NULL);
}

void fatal_forget(void)
{
	death.stage = ALIVE;
	death.deadline = 0;
}
