#include "ending.h"

#include "base/process.h"
#include "collect_in_child.h"
#include "last_collection.h"
#include "libgc/hazard.h"
#include "objects/drain.h"
#include "objects/tracking.h"
#include "precedence.h"
#include "recording.h"
#include "trace/ring_writer.h"

#include <errno.h>
#include <signal.h>

enum { PATIENCE_MS = 4000 };

static _Atomic uint32_t is_claimed;
static THREAD_LOCAL bool is_here, is_claimed_here;

bool ending_is_under_way_here(void)
{
	return is_here;
}

void ending_forked(void)
{
	is_claimed = is_claimed_here = false;
	precedence_drop();
}

static bool can_write(void)
{
	if (lock_is_held())
		ring_foretell(WIRE_OBSTACLE_IN_RUNTIME);
	return output_is_open() && !lock_is_held() && process_is_own();
}

/*
 * Only one thread may run the last collection. A second thread that ends the process meanwhile
 * waits here until the first has written the last records and closed the output. Returns 0 if this
 * thread may collect, or else the reason why it may not.
 */
static enum wire_obstacle claim_collection(void)
{
	if (hazard_is_unprepared_fork())
		return WIRE_OBSTACLE_UNPREPARED_FORK;
	for (int waited = 0; atomic_exchange(&is_claimed, true); waited++) {
		if (is_claimed_here || !output_is_open() || waited == PATIENCE_MS)
			return WIRE_OBSTACLE_OTHER_THREAD_ENDED;
		futex_wait(&is_claimed, true, 1);
	}
	is_claimed_here = true;
	return 0;
}

static uint32_t collect(bool spares_heap)
{
	ring_end_sampling();
	if (!tracking_kinds())
		return 0;
	const enum wire_obstacle obstacle = claim_collection();
	if (obstacle)
		return wire_no_census(obstacle);
	precedence_take();
	const uint32_t flags = spares_heap ? collect_in_child() : last_collection_run(false);
	precedence_drop();
	return flags;
}

void ending_by_exit(void)
{
	if (!can_write())
		return;
	is_here = true;
	recording_finish(collect(false));
	is_here = false;
}

/* A provisional end is written first, because a damaged process may not survive the collection. */
void ending_by_signal(bool dumps_core)
{
	if (tracking_kinds()) {
		HOLD(LOCK_RECORDS);
		recording_mark_end(WIRE_END_SIGNAL | WIRE_END_PROVISIONAL |
		                   wire_no_census(WIRE_OBSTACLE_UNFINISHED));
	}
	recording_finish(WIRE_END_SIGNAL | collect(dumps_core));
}

/*
 * Returns true in a forked child that has made only the few objects needed to prepare an exec. Such
 * a child gets no last collection, which would have to mark all of its parent's heap.
 */
static bool has_only_prepared_exec(void)
{
	enum { FEW_OBJECTS = 100 };
	if (sessions_lineage() != LINEAGE_FORKED || output_collections())
		return false;
	HOLD(LOCK_RECORDS);
	drain_everything();
	return output_born() < FEW_OBJECTS;
}

/* The collection unblocks some signals. The mask is restored, since the new program inherits it. */
static uint32_t collect_before_exec(bool is_promising, bool *has_collected)
{
	ring_end_sampling();
	if (!tracking_kinds())
		return 0;
	if (is_promising && has_only_prepared_exec())
		return WIRE_END_DISCARDED;
	const enum wire_obstacle obstacle =
	        is_promising ? claim_collection() : WIRE_OBSTACLE_EXEC_MAY_FAIL;
	if (obstacle)
		return wire_no_census(obstacle);
	sigset_t blocked;
	pthread_sigmask(SIG_BLOCK, NULL, &blocked);
	precedence_take();
	is_claimed = is_claimed_here = is_here = *has_collected = last_collection_prepare_undo();
	const uint32_t flags = *has_collected ? last_collection_run(true)
	                                      : wire_no_census(WIRE_OBSTACLE_EXEC_MAY_FAIL);
	precedence_drop();
	pthread_sigmask(SIG_SETMASK, &blocked, NULL);
	is_here = false;
	return flags;
}

/* The records lock stays held on return, so that no other thread writes after the end. */
struct exec ending_by_exec(bool (*is_promising)(const char *file), const char *file)
{
	if (!can_write())
		return (struct exec){0};
	struct exec exec = {.has_ended = true};
	const uint32_t flags = collect_before_exec(is_promising(file), &exec.has_collected);
	exec.records = lock_take(LOCK_RECORDS);
	recording_mark_end(flags | WIRE_END_EXEC | WIRE_END_PROVISIONAL);
	lock_let_signals_through();
	return exec;
}

void ending_withdraw(const struct exec *exec)
{
	if (!exec->has_ended)
		return;
	const int error = errno;
	recording_mark_end(WIRE_END_WITHDRAWN);
	log_open();
	ring_resume_sampling();
	lock_release(&exec->records);
	if (exec->has_collected) {
		last_collection_undo();
		is_claimed = is_claimed_here = false;
	}
	errno = error;
}
