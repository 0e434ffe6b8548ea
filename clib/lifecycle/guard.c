#include "guard.h"

#include "base/libc.h"
#include "base/lock.h"
#include "base/process.h"
#include "format/ticks.h"
#include "interruption.h"
#include "objects/drain.h"

#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <unistd.h>

enum {
	BRIEF_NS = 100 * 1000 * 1000,
	STOP_DEADLINE_SECONDS = 2,
	HOLD_MS = 2000,
	HOLD_STEP_MS = 500
};

/* The deadline's timer also sends the first of these signals. */
static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGABRT};
enum { FATAL_SIGNALS = sizeof fatal_signals / sizeof *fatal_signals };

static struct {
	pid_t thread; /* 0 unless a guarded collection is under way */
	enum { IDLE, STOPPING, MARKING } stage;
	sigjmp_buf abandon, *way_out;
	struct sigaction program_actions[FATAL_SIGNALS];
	struct sigaction suspend_action; /* libgc's handler, which on_suspend() wraps */
	_Atomic uint32_t holds_threads;
	timer_t deadline;
	bool has_deadline;
	struct held records;
	int markers;
} guard;

static void restore_actions(void)
{
	for (size_t i = 0; i < FATAL_SIGNALS; i++)
		libc()->sigaction(fatal_signals[i], &guard.program_actions[i], NULL);
}

/*
 * A signal in another thread is not the guard's. A fault recurs when this handler returns, and any
 * other signal must be sent again. It may be that of the timer which ends a dying process.
 */
static void on_fatal_signal(int signal, siginfo_t *info, void *context)
{
	(void)signal;
	(void)context;
	if (gettid() == guard.thread)
		siglongjmp(*guard.way_out, 1);
	const int error = errno;
	restore_actions();
	if (!signal_is_fault(info))
		signal_send_again(info);
	errno = error;
}

/*
 * This bypasses the hook on sigaction(). The hook would install its relay, which holds signals back
 * under the records lock, and the deadline's signal would then never arrive.
 */
static void catch_signals(void)
{
	sigset_t fatal;
	sigemptyset(&fatal);
	for (size_t i = 0; i < FATAL_SIGNALS; i++) {
		sigaddset(&fatal, fatal_signals[i]);
		libc()->sigaction(fatal_signals[i],
		                  &(struct sigaction){.sa_sigaction = on_fatal_signal,
		                                      .sa_flags = SA_SIGINFO},
		                  &guard.program_actions[i]);
	}
	pthread_sigmask(SIG_UNBLOCK, &fatal, NULL);
}

/* Runs libgc's handler, and then holds the thread if a system call of its was interrupted. */
static void on_suspend(int signal, siginfo_t *info, void *context)
{
	guard.suspend_action.sa_sigaction(signal, info, context);
	if (!processor_returns_eintr(context))
		return;
	const int error = errno;
	/*
	 * Unblock the signal while waiting, because an incremental collector stops the world twice.
	 */
	sigset_t again;
	sigemptyset(&again);
	sigaddset(&again, signal);
	pthread_sigmask(SIG_UNBLOCK, &again, NULL);
	for (int waited = 0; waited < HOLD_MS && guard.holds_threads; waited += HOLD_STEP_MS)
		futex_wait(&guard.holds_threads, true, HOLD_STEP_MS);
	errno = error;
}

static void wrap_suspend_handler(void)
{
	libc()->sigaction(libgc.GC_get_suspend_signal(), NULL, &guard.suspend_action);
	struct sigaction wrapper = guard.suspend_action;
	wrapper.sa_sigaction = on_suspend;
	wrapper.sa_flags |= SA_SIGINFO;
	guard.holds_threads = true;
	const void *handler = (const void *)guard.suspend_action.sa_handler;
	if (libgc_contains(handler) || runtime_contains(handler))
		libc()->sigaction(libgc.GC_get_suspend_signal(), &wrapper, NULL);
}

void guard_release_threads(void)
{
	guard.holds_threads = false;
	futex_wake(&guard.holds_threads);
}

static void set_deadline(struct timespec delay)
{
	struct sigevent expiry = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = fatal_signals[0]};
	expiry._sigev_un._tid = guard.thread;
	guard.has_deadline = !process_is_sandboxed() &&
	                     timer_create(CLOCK_MONOTONIC, &expiry, &guard.deadline) == 0;
	if (guard.has_deadline)
		timer_settime(guard.deadline, 0, &(struct itimerspec){.it_value = delay}, NULL);
}

static void clear_deadline(void)
{
	if (guard.has_deadline)
		timer_delete(guard.deadline);
	guard.has_deadline = false;
}

void guard_call_briefly(void (*function)(void))
{
	static sigjmp_buf way_on;
	if (!sigsetjmp(way_on, 1)) {
		guard.way_out = &way_on;
		catch_signals();
		set_deadline((struct timespec){.tv_nsec = BRIEF_NS});
		function();
	}
	clear_deadline();
	restore_actions();
	guard.way_out = &guard.abandon;
}

/* The records lock is held while the world stops, so that no stopped thread can be holding it. */
static void begin_stopping(void)
{
	guard.records = lock_take(LOCK_RECORDS);
	guard.stage = STOPPING;
	catch_signals();
	wrap_suspend_handler();
	set_deadline((struct timespec){.tv_sec = STOP_DEADLINE_SECONDS});
}

static void end_stopping(void)
{
	clear_deadline();
	libc()->sigaction(libgc.GC_get_suspend_signal(), &guard.suspend_action, NULL);
	lock_release(&guard.records);
}

/* A fault in one of libgc's marker threads could not be caught, so those threads get no work. */
static void begin_marking(void)
{
	guard.stage = MARKING;
	if (libgc.markers) {
		guard.markers = *libgc.markers;
		*libgc.markers = 0;
	}
}

static void end_stage(void)
{
	if (guard.stage == STOPPING)
		end_stopping();
	else if (libgc.markers)
		*libgc.markers = guard.markers;
	restore_actions();
	guard.stage = IDLE;
}

void guard_observe(GC_EventType event)
{
	if (!guard.thread || guard.thread != gettid())
		return;
	if (event == GC_EVENT_PRE_STOP_WORLD) {
		begin_stopping();
	} else if (event == GC_EVENT_POST_STOP_WORLD) {
		log_close();
		drain_tell_recorder();
		end_stopping();
		begin_marking();
	} else if (event == GC_EVENT_MARK_START && guard.stage == IDLE) {
		/* A libgc that was built without threads never stops the world. */
		catch_signals();
		begin_marking();
	} else if (event == GC_EVENT_PRE_START_WORLD ||
	           (event == GC_EVENT_MARK_END && !libgc.GC_start_world_external)) {
		end_stage();
	}
}

enum wire_obstacle guard_run(void (*collect)(void *), void *data)
{
	guard.thread = gettid();
	guard.way_out = &guard.abandon;
	if (!sigsetjmp(guard.abandon, 1)) {
		collect(data);
		guard.thread = 0;
		return 0;
	}
	/*
	 * Only a world that stopped completely can be restarted. Otherwise it is left as it is,
	 * since the process is about to end.
	 */
	const bool world_stopped = guard.stage == MARKING;
	end_stage();
	if (world_stopped && libgc.GC_start_world_external)
		libgc.GC_start_world_external();
	if (world_stopped)
		libgc.GC_disable();
	return world_stopped ? WIRE_OBSTACLE_FAULT : WIRE_OBSTACLE_THREAD_RAN_ON;
}
