#include "fork.h"

#include "base/activity.h"
#include "base/libc.h"
#include "base/lock.h"
#include "base/process.h"
#include "base/threads.h"
#include "calls/calls.h"
#include "ending.h"
#include "last_thread.h"
#include "libgc/hazard.h"
#include "objects/drain.h"
#include "objects/sampler.h"
#include "recording.h"
#include "snapshots/snapshot.h"
#include "watch.h"

#include <link.h>
#include <pthread.h>

/* The records lock, which is held across the fork, guards these three variables. */
static struct held held_over_fork;
static sigset_t signals_over_fork;
static const struct lttng_module *lttng_over_fork;

static THREAD_LOCAL bool follows_fork, has_paused_loading;
/* True if liblttng-ust-fork called fork(). That library releases LTTng's locks itself. */
static THREAD_LOCAL bool is_wrapped;

static void become_child(enum lineage how)
{
	process_claim();
	sampler_forked();
	threads_forked();
	hazard_forked(how == LINEAGE_FORKED);
	last_thread_follow_main();
	signals_forked();
	ending_forked();
	recording_forked(how);
	snapshot_forked();
}

/*
 * Takes over a child for which no fork handlers ran. It is not safe to restart LTTng here, but
 * LTTng's buffers are shared with the parent and still accept events.
 *
 * The trace is marked incomplete in two cases. If a thread that the child lacks held the records
 * lock, the records may be half changed, and the child writes no more. If calls are traced, those
 * that the child has made so far cannot be told from its parent's.
 */
void fork_adopt_child(void)
{
	if (!process_is_claimed() || lock_is_held() || atomic_exchange(&wiped_on_fork.intact, true))
		return;
	lock_reset(LOCK_CONTROL);
	const bool is_torn = lock_reset(LOCK_RECORDS);
	HOLD(LOCK_RECORDS);
	if (output_is_open() && (is_torn || calls_have_started()))
		output_stray_process();
	if (is_torn)
		recording_give_up();
	become_child(LINEAGE_ADOPTED);
}

static void before_fork(void)
{
	fork_notice();
	/*
	 * A signal handler that forks may have interrupted the runtime. These handlers then leave
	 * the records alone, and fork_notice() adopts the child later.
	 */
	follows_fork = process_is_own() && activity_now() != IN_RUNTIME &&
	               sessions_lineage() != LINEAGE_ADOPTED;
	if (!follows_fork) {
		if (is_wrapped)
			provider_lttng()->before_fork(&(sigset_t){0});
		return;
	}
	has_paused_loading = provider_pause_loading();
	const struct held held = lock_take(LOCK_RECORDS);
	held_over_fork = held;
	drain_all_logs();
	/* The parent may go on to exit in a way that no hook sees. */
	output_flush();
	if ((lttng_over_fork = provider_lttng()))
		lttng_over_fork->before_fork(&signals_over_fork);
}

static void end_fork(bool is_child)
{
	const struct lttng_module *lttng = lttng_over_fork;
	if (lttng && !is_wrapped)
		(is_child ? lttng->after_fork_child : lttng->after_fork_parent)(&signals_over_fork);
	const struct held held = held_over_fork;
	if (has_paused_loading)
		provider_resume_loading();
	lock_release(&held);
}

static void after_fork_in_parent(void)
{
	if (follows_fork)
		end_fork(false);
}

static void after_fork_in_child(void)
{
	if (!follows_fork)
		return;
	lock_reset(LOCK_CONTROL);
	become_child(LINEAGE_FORKED);
	end_fork(true);
	watch_forked();
}

void fork_prepare(void)
{
	pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

static bool is_in(const char *library, const void *code)
{
	struct dl_find_object found;
	return _dl_find_object((void *)(uintptr_t)code, &found) == 0 &&
	       strstr(found.dlfo_link_map->l_name, library);
}

/*
 * A program with its own tracepoints may use this library, which wraps fork(). It takes LTTng's
 * locks before the records lock is taken, which is the wrong order, so fork_for() releases them
 * again or bypasses the wrapper.
 */
#define WRAPPER "/liblttng-ust-fork.so"

pid_t __fork(void); /* NOLINT(*-reserved-identifier,cert-dcl*): glibc's other name for it */

/*
 * LTTng itself forks as it starts, if it has to create its file in /dev/shm. In a child, LTTng
 * starts inside the handlers of the program's fork(), and a second fork() would wait forever for
 * the locks that the first one holds. So LTTng gets _Fork(), which runs no handlers.
 */
pid_t fork_for(const void *caller)
{
	const struct lttng_module *lttng = provider_lttng();
	if (is_in("/liblttng-ust.so", caller))
		return _Fork();
	is_wrapped = lttng && is_in(WRAPPER, caller);
	if (is_wrapped) {
		sigset_t all;
		sigfillset(&all);
		lttng->after_fork_parent(&all);
	}
	const pid_t child =
	        lttng && is_in(WRAPPER, *(void *const *)&libc()->fork) ? __fork() : libc()->fork();
	is_wrapped = false;
	return child;
}
