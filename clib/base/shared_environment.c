#include "shared_environment.h"

#include "environment.h"
#include "memory.h"

#include <sched.h>
#include <unistd.h>

static struct {
	_Atomic pid_t lock; /* holds the owner's pid, so a forked child sees the lock as free */
	unsigned users;
	char **original, **carrying; /* `carrying` is null unless it has been installed */
	/* The number of the program's own entries, and of all entries. */
	size_t own, total;
	char **first;       /* a copy of `carrying` from when it was installed */
	struct region room; /* never unmapped, since another thread may be in getenv() */
} shared;

static void lock(void)
{
	const pid_t own = getpid();
	while (atomic_exchange(&shared.lock, own) == own)
		sched_yield();
}

static void put_in_place(struct carrying plan)
{
	const size_t size = plan.room + -plan.room % sizeof(char *);
	if (shared.room.size < 2 * size)
		shared.room = (struct region){0};
	if (!region_reserve(&shared.room, 2 * size))
		return;
	shared.original = environ;
	shared.own = environment_count(environ);
	shared.carrying = environment_carry(environ, plan, shared.room.start);
	shared.total = environment_count(shared.carrying);
	shared.first = memcpy((char *)shared.room.start + size, shared.carrying,
	                      (shared.total + 1) * sizeof *environ);
	environ = shared.carrying;
}

static bool is_carried(const char *entry)
{
	for (size_t i = shared.own; i < shared.total; i++)
		if (entry == shared.first[i])
			return true;
	return false;
}

/*
 * Restores the original array if the environment is unchanged. If a variable was set meanwhile, as
 * wordexp() can do, the program keeps the current array, and only the carried entries are removed
 * from it.
 */
static void take_back(void)
{
	if (environ == shared.carrying &&
	    memcmp(environ, shared.first, (shared.total + 1) * sizeof *environ) == 0) {
		environ = shared.original;
	} else if (environ) {
		char **out = environ;
		for (char **entry = environ; *entry; entry++)
			if (!is_carried(*entry))
				*out++ = *entry;
		*out = NULL;
		shared.room = (struct region){0};
	}
	shared.carrying = NULL;
}

void shared_environment_begin(const struct program *shell)
{
	const int error = errno;
	lock();
	shared.users++;
	const struct carrying plan = environment_plan(environ, shell);
	if (plan.room && !shared.carrying)
		put_in_place(plan);
	shared.lock = 0;
	errno = error;
}

void shared_environment_end(__attribute__((unused)) void *unused)
{
	lock();
	if (--shared.users == 0 && shared.carrying)
		take_back();
	shared.lock = 0;
}
