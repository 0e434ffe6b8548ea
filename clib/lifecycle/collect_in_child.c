#include "collect_in_child.h"

#include "base/lock.h"
#include "base/process.h"
#include "base/settings.h"
#include "kernel.h"
#include "last_collection.h"
#include "last_thread.h"
#include "objects/drain.h"
#include "objects/ledger.h"
#include "trace/output.h"
#include "trace/ring_writer.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_NS = 1000 * 1000 };
static const uint64_t patience = UINT64_C(4) * 1000 * 1000 * 1000;

/* What the child found. It lies in memory that the child shares with its parent. */
struct verdict {
	_Atomic uint32_t flags; /* WIRE_END_* flags, which the child writes last */
	struct collection collection;
	uint64_t reached[]; /* the ids of the reachable objects in ascending order, then 0 */
};

static _Noreturn void collect_and_exit(struct verdict *verdict, const struct held *records)
{
	process_become_copy();
	output_abandon();
	log_forked();
	ring_forget();
	settings.heap = false;
	lock_release(records);
	const uint32_t flags = last_collection_mark(false, &verdict->collection);
	uint64_t *reached = verdict->reached;
	FOR_EACH_ENTRY (entry)
		if (!(*entry & LEDGER_UNREACHED))
			*reached++ = ledger_id(entry);
	verdict->flags = flags;
	for (;;)
		kernel_call(SYS_exit_group, 0);
}

static void await(pid_t copy)
{
	const uint64_t deadline = clock_now() + patience;
	while (waitpid(copy, NULL, WNOHANG | __WALL) == 0) {
		if (clock_now() > deadline)
			kill(copy, SIGKILL);
		nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL);
	}
}

uint32_t collect_in_child(void)
{
	if (!last_thread_is_this_one())
		return wire_no_census(WIRE_OBSTACLE_CORE_WITH_THREADS);
	HOLD(LOCK_RECORDS);
	drain_everything();
	const size_t size = sizeof(struct verdict) + (ledger_size() + 1) * sizeof(uint64_t);
	struct verdict *verdict =
	        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (verdict == MAP_FAILED)
		return wire_no_census(WIRE_OBSTACLE_NO_COPY);
	verdict->flags = wire_no_census(WIRE_OBSTACLE_UNFINISHED);
	const pid_t copy = process_copy();
	if (copy == 0)
		collect_and_exit(verdict, &held_LOCK_RECORDS);
	if (copy > 0)
		await(copy);
	const uint32_t flags = copy > 0 ? verdict->flags : wire_no_census(WIRE_OBSTACLE_NO_COPY);
	if (!(flags & WIRE_END_NO_CENSUS)) {
		const uint64_t *reached = verdict->reached;
		FOR_EACH_ENTRY (entry) {
			const bool is_reached = ledger_id(entry) == *reached;
			*entry |= is_reached ? 0 : LEDGER_UNREACHED;
			reached += is_reached;
		}
		last_collection_report(&verdict->collection);
	}
	munmap(verdict, size);
	return flags;
}
