#include "process.h"

#include "births/ticker.h"
#include "deaths/census.h"
#include "deaths/rehearsal.h"
#include "deaths/understudy.h"
#include "environment.h"
#include "fatal.h"
#include "forking.h"
#include "interruption.h"
#include "last_thread.h"
#include "libc.h"
#include "libgc.h"
#include "recording.h"
#include "signals.h"

#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The child of a vfork shares our memory but is not this process. */
static pid_t own_pid;
static bool is_adopted;
static _Atomic bool ending;
static THREAD_LOCAL bool ending_here;

void process_become_child(void)
{
	own_pid = getpid();
	unforked.intact = true;
	ending = false;
	self.random = 0;
	self.until_sample = 0;
	last_thread_follow_main();
	signals_forked();
	ticker_forget();
	log_disown_others();
	recording_forked();
}

/*
 * Starting LTTng anew is not safe here, but its buffers are shared, and still take our events. If a
 * thread that is now gone was at work on the records, nothing can be trusted. Nor can calls that
 * the child has made so far be told from its parent's.
 */
void process_adopt(void)
{
	if (!own_pid || lock_is_held() || atomic_exchange(&unforked.intact, true))
		return;
	lock_reset(LOCK_CONTROL);
	const bool is_torn = lock_reset(LOCK_RECORDS);
	HOLD(LOCK_RECORDS);
	if (output_is_open() && (is_torn || recording.companion))
		output_stray_process();
	is_adopted = true;
	if (is_torn)
		recording_give_up();
	process_become_child();
}

bool process_is_own(void)
{
	return own_pid == getpid();
}

bool process_has_own_lttng(void)
{
	return !is_adopted;
}

bool process_is_ending_here(void)
{
	return ending_here;
}

static bool can_write(void)
{
	return process_is_own() && !lock_is_held() && output_is_open();
}

/* One thread gets the census. libgc has not been told of an adopted child, and might hang there. */
static bool claim_census(void)
{
	return recording.kinds && !is_adopted && !atomic_exchange(&ending, true);
}

static uint32_t without_census(void)
{
	return recording.kinds ? WIRE_END_NO_CENSUS : 0;
}

static uint32_t take_census(bool spares_heap)
{
	if (!claim_census())
		return without_census();
	return spares_heap ? understudy_take_census() : census_take(false);
}

static void write_last_records(void)
{
	fatal_give_way();
	if (!can_write())
		return;
	ending_here = true;
	recording_finish(take_census(false));
	ending_here = false;
	fatal_give_way();
}

/* What is known goes out before the census, which a damaged process may not survive. */
void process_end_by_signal(bool dumps_core)
{
	if (recording.kinds) {
		HOLD(LOCK_RECORDS);
		recording_mark_end(WIRE_END_SIGNAL | WIRE_END_NO_CENSUS | WIRE_END_PROVISIONAL);
	}
	recording_finish(WIRE_END_SIGNAL | take_census(dumps_core));
}

/* The census unblocks some signals, and the new program inherits the mask. */
static uint32_t rehearse_census(bool *is_taken)
{
	if (!claim_census())
		return without_census();
	*is_taken = rehearsal_begin();
	ending = ending_here = *is_taken;
	if (!*is_taken)
		return without_census();
	sigset_t blocked;
	pthread_sigmask(SIG_BLOCK, NULL, &blocked);
	const uint32_t flags = census_take(true);
	pthread_sigmask(SIG_SETMASK, &blocked, NULL);
	ending_here = false;
	return flags;
}

/* The lock keeps other threads from writing after the end. */
struct exec process_before_exec(bool (*is_promising)(const char *file), const char *file)
{
	fatal_give_way();
	if (!can_write())
		return (struct exec){0};
	struct exec exec = {.has_ended = true};
	const uint32_t flags =
	        is_promising(file) ? rehearse_census(&exec.has_census) : without_census();
	exec.records = lock_take(LOCK_RECORDS);
	recording_mark_end(flags | WIRE_END_EXEC | WIRE_END_PROVISIONAL);
	lock_let_signals_through();
	fatal_give_way();
	return exec;
}

void process_after_exec(const struct exec *exec)
{
	if (!exec->has_ended)
		return;
	const int error = errno;
	recording_mark_end(WIRE_END_WITHDRAWN);
	lock_release(&exec->records);
	if (exec->has_census) {
		rehearsal_undo();
		ending = false;
	}
	errno = error;
}

static void at_exit(void)
{
	if (!unforked.intact)
		process_adopt();
	write_last_records();
	if (!process_is_own() && output_is_open()) /* the kernel gave no sign of the fork */
		output_stray_process();
}

static void register_handlers(void)
{
	libc();
	environment_start();
	forking_prepare();
	if (gettid() == getpid())
		last_thread_follow_main();
}

void process_prepare(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, register_handlers);
}

void process_follow(void)
{
	unforked.intact = true;
	madvise(&unforked, sizeof unforked, MADV_WIPEONFORK);
	own_pid = getpid();
	interruption_prepare();
	(void)at_quick_exit(write_last_records);
	recording.switches = provider->switches;
	provider->at_exit = at_exit;
}

EXPORT void _exit(int status)
{
	write_last_records();
	for (;;)
		syscall(SYS_exit_group, status);
}

EXPORT void _Exit(int status)
{
	_exit(status);
}

static int read_unloads(struct dl_phdr_info *info, __attribute__((unused)) size_t size, void *count)
{
	*(uint64_t *)count = info->dlpi_subs;
	return 1;
}

static uint64_t unloads(void)
{
	uint64_t count = 0;
	dl_iterate_phdr(read_unloads, &count);
	return count;
}

EXPORT int dlclose(void *handle)
{
	const uint64_t before = unloads();
	const int result = libc()->dlclose(handle);
	if (site_cache && !lock_is_held() && unloads() != before) {
		HOLD(LOCK_RECORDS);
		site_forget_places();
		stack_forget_all();
		module_forget_all();
	}
	return result;
}
