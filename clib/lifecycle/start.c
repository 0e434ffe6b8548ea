#include "start.h"

#include "base/environment.h"
#include "base/libc.h"
#include "base/process.h"
#include "base/settings.h"
#include "calls/call_state.h"
#include "calls/calls.h"
#include "checks/hidden_pointers.h"
#include "exit.h"
#include "fork.h"
#include "interruption.h"
#include "last_thread.h"
#include "libgc/roots.h"
#include "listeners.h"
#include "objects/view.h"
#include "stacks/unwinder.h"
#include "trace/ring_writer.h"
#include "watch.h"

#include <errno.h>
#include <stdlib.h>

static THREAD_LOCAL bool is_starting;
static _Atomic bool is_prepared, has_started;

static void on_exit_handler(__attribute__((unused)) int status, __attribute__((unused)) void *data)
{
	if (process_is_claimed())
		exit_normally();
}

/*
 * The last records must follow every destructor, which prepare() arranges by registering an exit
 * handler before main(). If the runtime is loaded by dlopen(), it is too late for that. But exit()
 * also runs a handler that a destructor registers, so this function registers it then.
 */
__attribute__((destructor)) static void follow_destructors(void)
{
	if (!libc_is_hooked())
		(void)on_exit(on_exit_handler, NULL);
}

/*
 * This part of the start runs in every descendant of `gclife record`, with or without libgc. It
 * must run before libgc registers its fork handlers.
 */
static void prepare(void)
{
	is_prepared = true;
	libc();
	environment_start();
	settings_read();
	if (settings.finds_hidden_pointers && libc_is_hooked())
		hidden_pointers_start();
	ring_connect();
	fork_prepare();
	(void)at_quick_exit(exit_at_once);
	/* An exit handler that is registered before main() runs after every destructor. */
	if (libc_is_hooked())
		(void)on_exit(on_exit_handler, NULL);
	if (gettid() == getpid())
		last_thread_follow_main();
}

static void start_tracing(void)
{
	process_claim();
	listeners_register();
	interruption_prepare();
	provider_start();
	watch_find_daemon();
}

static pthread_once_t prepared = PTHREAD_ONCE_INIT, tracing = PTHREAD_ONCE_INIT;

static void run_once(pthread_once_t *once, void (*run)(void))
{
	const int error = errno;
	const bool was_starting = is_starting;
	is_starting = true;
	pthread_once(once, run);
	/* Clear any error of the runtime's, which the program must not see. */
	dlerror();
	is_starting = was_starting;
	errno = error;
}

static void start(void)
{
	libgc_bind();
	pthread_once(&prepared, prepare);
	if (libgc.version) {
		roots_exclude_after(roots_last_library());
		view_publish();
		pthread_once(&tracing, start_tracing);
	}
	if (libgc.version && (settings.stacks || settings.has_recorder))
		unwind_start();
	atomic_store_explicit(&has_started, true, memory_order_release);
}

bool runtime_start(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	if (LIKELY(atomic_load_explicit(&has_started, memory_order_acquire))) {
		fork_notice();
		return true;
	}
	if (is_starting)
		return false;
	run_once(&once, start);
	return true;
}

/* The runtime starts as early as it can, before the program has threads or drops privileges. */
__attribute__((constructor)) static void start_if_libgc_is_here(void)
{
	if (libgc_follows())
		runtime_start();
	run_once(&prepared, prepare);
}

/* Loading LTTng may call the program's own malloc(), and that call must not be reported. */
static void start_calls(void)
{
	own_calls.in_callback++;
	fork_notice();
	if (!process_is_claimed() && !is_starting) {
		start_if_libgc_is_here();
		run_once(&tracing, start_tracing);
	}
	watch_find_daemon();
	calls_start();
	own_calls.in_callback--;
}

bool runtime_enter_calls(void)
{
	if (!is_prepared || !call_state_may_lock() ||
	    (own_calls.in_callback && !calls_have_started()))
		return false;
	if (!own_calls.in_callback)
		start_calls();
	return true;
}

void runtime_prepare(void)
{
	if (!is_prepared && !is_starting)
		start_if_libgc_is_here();
}

void runtime_start_breakpoints(void)
{
	runtime_prepare();
	start_calls();
	watch_start_thread();
	watch_signals();
}
