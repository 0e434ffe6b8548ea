#include "threads.h"

#include "calls.h"
#include "libgc.h"
#include "tracers.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

struct spawn {
	void *(*routine)(void *);
	void *argument;
	uint32_t parent;
};

static void report(const struct tracee *thread, enum gclife_point point, uint32_t parent)
{
	const unsigned tracers = tracers_ask(tracers_general, point, thread->id);
	if (!tracers)
		return;
	const struct gclife_thread event = {{point, thread->id, clock_now(), tracee_tag()}, parent};
	tracers_give(tracers, &event.event, event.event.time);
}

void threads_exit(const struct tracee *thread)
{
	static THREAD_LOCAL bool has_left;
	if (!has_left)
		report(thread, GCLIFE_ON_EXIT, 0);
	has_left = true;
}

static __attribute__((noinline)) void announce(uint32_t parent)
{
	struct tracee *thread = tracee_begin((uintptr_t)__builtin_dwarf_cfa());
	if (thread) {
		report(thread, GCLIFE_ON_SPAWN, parent);
		tracee_end(thread);
	}
}

static void *run(void *data)
{
	const struct spawn spawn = *(struct spawn *)data;
	free(data);
	announce(spawn.parent);
	return spawn.routine(spawn.argument);
}

/* libgc's markers are given their number, where its other threads get an address. */
static bool is_of_interest(void *(*routine)(void *), const void *argument)
{
	if (!calls_have_started() || !tracee_may_lock() || in_callback ||
	    (libgc_contains(*(void **)&routine) && (uintptr_t)argument < 4096))
		return false;
	return tracers_ask(tracers_general, GCLIFE_ON_SPAWN, 0) ||
	       tracers_ask(tracers_general, GCLIFE_ON_EXIT, 0);
}

/* A thread starts just as it would without us, unless a tracer wants to hear of it. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*routine)(void *), void *argument)
{
	static void *_Atomic next;
	__typeof__(pthread_create) *create;
	if (!PEEK(next))
		next = dlsym(RTLD_NEXT, "pthread_create");
	*(void **)&create = PEEK(next);
	struct spawn *spawn = is_of_interest(routine, argument) ? malloc(sizeof *spawn) : NULL;
	if (!spawn)
		return create(thread, attributes, routine, argument);
	*spawn = (struct spawn){routine, argument, (uint32_t)gettid()};
	const int error = create(thread, attributes, run, spawn);
	if (error)
		free(spawn);
	return error;
}
