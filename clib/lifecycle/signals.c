#include "signals.h"

#include "base/libc.h"
#include "base/lock.h"
#include "base/process.h"
#include "base/signal_stack.h"
#include "base/threads.h"
#include "fatal.h"
#include "interruption.h"
#include "kernel.h"
#include "libgc/libgc.h"

#include <errno.h>
#include <sched.h>

typedef void handler(int signal, siginfo_t *info, void *context);

static struct disposition {
	/* The program's action in the kernel's form, since the C library would add a flag. */
	unsigned long saved[8];
	handler *_Atomic handler; /* the handler that the program set last */
	_Atomic bool once;        /* whether the program set SA_RESETHAND */
	_Atomic unsigned callers; /* how many threads are in sigaction() now */
} dispositions[NSIG];

static _Atomic bool standing_in;
static atomic_flag busy;

static void relay(int signal, siginfo_t *info, void *context);

static bool is_stand_in(const struct sigaction *action)
{
	return action->sa_sigaction == relay || action->sa_sigaction == fatal_catch;
}

static void step_in(int signal)
{
	struct disposition *program = &dispositions[signal];
	struct sigaction action;
	if (program->callers || process_is_sandboxed() || fatal_has_given_up(signal) ||
	    libc()->sigaction(signal, NULL, &action) != 0 || is_stand_in(&action) ||
	    action.sa_handler == SIG_IGN || libgc_contains((const void *)action.sa_handler))
		return;
	if (action.sa_handler != SIG_DFL) {
		program->handler = action.sa_sigaction;
		program->once = (unsigned)action.sa_flags & SA_RESETHAND;
		action.sa_sigaction = relay;
		action.sa_flags = (int)((unsigned)action.sa_flags & ~SA_RESETHAND) | SA_SIGINFO;
	} else if (!fatal_action(signal, &action)) {
		return;
	}
	kernel_call(SYS_rt_sigaction, signal, NULL, program->saved, NSIG / 8);
	libc()->sigaction(signal, &action, NULL);
}

static void step_aside(int signal)
{
	struct sigaction action;
	if (libc()->sigaction(signal, NULL, &action) == 0 && is_stand_in(&action))
		kernel_call(SYS_rt_sigaction, signal, dispositions[signal].saved, NULL, NSIG / 8);
}

/*
 * Calls `step` for a range of signals under a spin lock. All signals are blocked meanwhile, because
 * a handler may call sigaction() too.
 */
static void take_step(void (*step)(int signal), int first, int last)
{
	const int error = errno;
	sigset_t all, before;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	while (atomic_flag_test_and_set(&busy))
		nanosleep(&(struct timespec){.tv_nsec = 1000}, NULL);
	for (int signal = first; signal <= last; signal++)
		step(signal);
	atomic_flag_clear(&busy);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	errno = error;
}

/*
 * A child that the runtime does not follow, as after vfork(), may share its parent's memory. So
 * such a child restores the program's action without writing to any variable here.
 */
int signals_begin_call(int signal)
{
	if (signal < 1 || signal >= NSIG)
		return 0;
	if (standing_in && !process_is_own()) {
		step_aside(signal);
		return 0;
	}
	dispositions[signal].callers++;
	if (standing_in)
		take_step(step_aside, signal, signal);
	return signal;
}

void signals_end_call(const int *signal)
{
	if (*signal && --dispositions[*signal].callers == 0 && standing_in)
		take_step(step_in, *signal, *signal);
}

void signals_stand_in(void)
{
	if (standing_in || !libc_is_hooked() || atomic_exchange(&standing_in, true))
		return;
	signals_step_in();
	signal_stack_allow();
	threads_provide_signal_stack();
}

void signals_step_in(void)
{
	if (standing_in)
		take_step(step_in, 1, NSIG - 1);
}

void signals_step_aside(void)
{
	if (standing_in)
		take_step(step_aside, 1, NSIG - 1);
}

void signals_forked(void)
{
	atomic_flag_clear(&busy);
	fatal_forget();
	/*
	 * Process 1 of a PID namespace is not ended by default actions, so choose the stand-ins
	 * anew.
	 */
	if (standing_in && getpid() == 1) {
		signals_step_aside();
		signals_step_in();
	}
}

/*
 * Puts a signal off until this thread releases its locks, and returns true if it could. Faults and
 * SIGABRT cannot wait. Neither can a queued real-time signal, since sending it again could change
 * the order of the values.
 */
static __attribute__((noinline)) bool hold_back(const siginfo_t *info, ucontext_t *context)
{
	const int error = errno, signal = info->si_signo;
	const bool held = !signal_is_fault(info) && signal != SIGABRT &&
	                  !(signal >= SIGRTMIN && info->si_code == SI_QUEUE) &&
	                  signal_send_again(info);
	if (held) {
		sigaddset(&context->uc_sigmask, signal);
		lock_unblock_on_release(signal);
	}
	errno = error;
	return held;
}

/*
 * Resets the action as SA_RESETHAND asks. If the kernel did that, no stand-in would be left, and a
 * handler that raises its signal again would end the process without the last records.
 */
static __attribute__((noinline)) void reset(int signal)
{
	AS_THE_PROGRAM_SET_IT(signal);
	struct sigaction action;
	libc()->sigaction(signal, NULL, &action);
	action.sa_handler = SIG_DFL;
	libc()->sigaction(signal, &action, NULL);
}

/*
 * Runs the program's handler with an empty note, because the current note belongs to the allocation
 * that was interrupted. It also deals with an abort() whose handler returns.
 */
static __attribute__((noinline)) void run_with_empty_note(handler *own, siginfo_t *info,
                                                          void *context)
{
	siginfo_t cause = *info;
	const struct gclife_note note = gclife_note;
	gclife_note = (struct gclife_note){0};
	own(cause.si_signo, info, context);
	gclife_note = note;
	if (cause.si_signo == SIGABRT)
		fatal_after_abort_handler(&cause);
}

static void relay(int signal, siginfo_t *info, void *context)
{
	handler *const own = dispositions[signal].handler;
	if (signal_stack_is_ours(context) && signal_is_overflow(info, context)) {
		/* Without the runtime's signal stack, the kernel could not have run the handler. */
		fatal_catch(signal, info, context);
		return;
	}
	if (signal_moves_to_own_stack(info, context))
		return;
	signal_stack_note_entry(context);
	if (fatal_is_under_way_here()) {
		fatal_catch(signal, info, context);
		return;
	}
	if (lock_holds_signals_back() && hold_back(info, context))
		return;
	if (dispositions[signal].once)
		reset(signal);
	if (signal == SIGABRT || gclife_note.gclife_site || gclife_note.gclife_type ||
	    gclife_note.gclife_inner || gclife_note.gclife_callee)
		run_with_empty_note(own, info, context);
	else
		/* A tail call keeps the runtime's frames out of the handler's backtrace. */
		own(signal, info, context);
}
