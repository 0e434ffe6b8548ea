#include "understudy.h"

#include "census.h"
#include "ledger.h"
#include "lock.h"
#include "process/last_thread.h"
#include "recording.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_NS = 1000 * 1000 };
static const uint64_t patience = UINT64_C(4) * 1000 * 1000 * 1000;

struct verdict {
	_Atomic uint32_t flags; /* written last */
	struct collection collection;
	bool is_dead[]; /* by position in the ledger */
};

static _Noreturn void play(struct verdict *verdict, const struct held *records)
{
	setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
	prctl(PR_SET_DUMPABLE, 0);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	unforked.intact = true;
	output_abandon();
	settings.heap = false;
	lock_release(records);
	const uint32_t flags = census_mark(false, &verdict->collection);
	size_t count;
	const uintptr_t *entries = ledger_entries(&count);
	for (size_t i = 0; i < count; i++) /* our finalizer has removed some */
		verdict->is_dead[i] = !entries[i] || entries[i] & LEDGER_UNREACHED;
	verdict->flags = flags;
	for (;;)
		syscall(SYS_exit_group, 0);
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

uint32_t understudy_take_census(void)
{
	if (!last_thread_is_this_one())
		return WIRE_END_NO_CENSUS;
	HOLD(LOCK_RECORDS);
	log_drain_all();
	size_t count;
	uintptr_t *entries = ledger_entries(&count);
	struct verdict *verdict = mmap(NULL, sizeof *verdict + count, PROT_READ | PROT_WRITE,
	                               MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (verdict == MAP_FAILED)
		return WIRE_END_NO_CENSUS;
	verdict->flags = WIRE_END_NO_CENSUS;
	/* Not fork(): no handler of the program's must run, for that or for SIGCHLD. */
	const pid_t copy = (pid_t)syscall(SYS_clone, 0, 0, 0, 0, 0);
	if (copy == 0)
		play(verdict, &held_LOCK_RECORDS);
	if (copy > 0)
		await(copy);
	const uint32_t flags = verdict->flags;
	if (!(flags & WIRE_END_NO_CENSUS)) {
		for (size_t i = 0; i < count; i++)
			entries[i] |= entries[i] && verdict->is_dead[i] ? LEDGER_UNREACHED : 0;
		census_report(&verdict->collection);
	}
	munmap(verdict, sizeof *verdict + count);
	return flags;
}
