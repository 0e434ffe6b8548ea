#include "start.h"

#include "base/environment.h"
#include "base/libc.h"
#include "base/lock.h"
#include "base/process.h"
#include "base/threads.h"
#include "calls/calls.h"
#include "checks/hidden_pointers.h"
#include "checks/sparse_blocks.h"
#include "control/control_thread.h"
#include "exit.h"
#include "fork.h"
#include "guard.h"
#include "interruption.h"
#include "last_thread.h"
#include "libgc/own_process.h"
#include "libgc/roots.h"
#include "objects/log.h"
#include "recording.h"
#include "signals.h"
#include "snapshots/capture.h"
#include "stacks/last_stack.h"
#include "stacks/unwinder.h"
#include "trace/ring_writer.h"

#include <errno.h>
#include <stdlib.h>

static THREAD_LOCAL bool is_starting;
static _Atomic bool has_started;

static bool is_set_to(const char *name, const char *value)
{
	const char *text = environment_get(name);
	return text && strcmp(text, value) == 0;
}

static uint64_t number_in(const char *name)
{
	const char *text = environment_get(name);
	return text ? strtoull(text, NULL, 10) : 0;
}

/*
 * A command such as `gclife crystal --trace run` builds a program and runs it. The compiler may use
 * libgc too, but a recording of that command is meant for the program. So the command lists the
 * names of its tools, with colons between, and a process of such a name records no objects.
 */
static bool is_build_tool(void)
{
	const char *list = environment_get(WIRE_ENV_BUILD_TOOLS),
	           *name = program_invocation_short_name;
	for (size_t length; list && *list; list += length + (list[length] == ':')) {
		length = strcspn(list, ":");
		if (length && length == strlen(name) && memcmp(list, name, length) == 0)
			return true;
	}
	return false;
}

static void read_settings(void)
{
	settings.recording = number_in(WIRE_ENV_RECORDING);
	settings.has_recorder = settings.recording && environment_get(WIRE_ENV_RING);
	settings.kinds = (is_set_to(WIRE_ENV_EVENTS, "plain") ? 0 : KIND_PACKED) |
	                 (is_set_to(WIRE_ENV_EVENTS, "packed") ? 0 : KIND_PLAIN);
	if (is_build_tool())
		settings.kinds = 0;
	if (is_set_to(WIRE_ENV_DEATHS, "marks"))
		settings.deaths = DEATHS_MARKS;
	if (is_set_to(WIRE_ENV_DEATHS, "finalizer"))
		settings.deaths = DEATHS_FINALIZER;
	settings.collect_every = number_in(WIRE_ENV_COLLECT_EVERY);
	settings.sample = number_in(WIRE_ENV_SAMPLE);
	settings.stacks = number_in(WIRE_ENV_STACKS) != 0;
	settings.has_no_types = is_set_to(WIRE_ENV_TYPES, "0");
	settings.finds_hidden_pointers = number_in(WIRE_ENV_HIDDEN_POINTERS) != 0;
	settings.heap = number_in(WIRE_ENV_HEAP) != 0;
}

static void thread_ends(void)
{
	calls_thread_ends();
	HOLD(LOCK_RECORDS);
	log_retire();
	last_stack_thread_ends();
	threads_leave();
}

static void collection_step(int event)
{
	capture_observe((GC_EventType)event);
	guard_observe((GC_EventType)event);
}

static void marks_are_final(const struct collection *collection)
{
	sparse_blocks_report(collection);
	if (settings.finds_hidden_pointers)
		hidden_pointers_find(collection);
}

static void collection_ended(const struct collection *collection)
{
	own_process_objects_died();
	calls_collection_ended(collection);
}

static void start_calls(void);

static void on_exit_handler(__attribute__((unused)) int status, __attribute__((unused)) void *data)
{
	if (process_is_claimed())
		exit_normally();
}

/* Loaded by dlopen, we come too late for that. But exit() still takes a handler from a destructor.
 */
__attribute__((destructor)) static void follow_destructors(void)
{
	if (!libc_is_hooked())
		(void)on_exit(on_exit_handler, NULL);
}

/* This much is in every descendant of `gclife record`, and comes before libgc's fork handlers. */
static void prepare(void)
{
	upcalls = (struct upcalls){.adopt_child = fork_adopt_child,
	                           .thread_ends = thread_ends,
	                           .flush = recording_flush,
	                           .output_opened = signals_stand_in,
	                           .open_output = recording_open_output,
	                           .start_calls = start_calls,
	                           .collection_step = collection_step,
	                           .marks_are_final = marks_are_final,
	                           .collection_ended = collection_ended};
	libc();
	environment_start();
	read_settings();
	if (settings.finds_hidden_pointers && libc_is_hooked())
		hidden_pointers_start();
	ring_connect();
	fork_prepare();
	(void)at_quick_exit(exit_at_once);
	if (libc_is_hooked()) /* a handler from before main runs after every destructor */
		(void)on_exit(on_exit_handler, NULL);
	if (gettid() == getpid())
		last_thread_follow_main();
}

static void start_tracing(void)
{
	process_claim();
	interruption_prepare();
	provider_start();
	recording_find_daemon();
}

static pthread_once_t prepared = PTHREAD_ONCE_INIT, tracing = PTHREAD_ONCE_INIT;

static void run_once(pthread_once_t *once, void (*run)(void))
{
	const int error = errno;
	const bool was_starting = is_starting;
	is_starting = true;
	pthread_once(once, run);
	dlerror(); /* the program must not find an error of ours there */
	is_starting = was_starting;
	errno = error;
}

static void start(void)
{
	libgc_bind();
	pthread_once(&prepared, prepare);
	if (libgc.version) {
		roots_exclude_after(roots_last_library());
		pthread_once(&tracing, start_tracing);
	}
	if (libgc.version && (settings.stacks || settings.has_recorder))
		unwind_start();
	atomic_store_explicit(&has_started, true, memory_order_release);
}

bool runtime_start(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	if (LIKELY(atomic_load_explicit(&has_started, memory_order_acquire)))
		return true;
	if (is_starting)
		return false;
	run_once(&once, start);
	return true;
}

/* As early as possible: before the program has threads, or has dropped its rights. */
__attribute__((constructor)) static void start_if_libgc_is_here(void)
{
	if (libgc_follows())
		runtime_start();
	run_once(&prepared, prepare);
}

static void start_calls(void)
{
	if (!process_is_claimed() && !is_starting) {
		start_if_libgc_is_here();
		run_once(&tracing, start_tracing);
	}
	recording_find_daemon();
}

void runtime_prepare(void)
{
	if (!upcalls.start_calls && !is_starting)
		start_if_libgc_is_here();
}

void runtime_start_breakpoints(void)
{
	runtime_prepare();
	calls_start();
	control_thread_start();
	last_thread_check();
}
