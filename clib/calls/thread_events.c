#include "thread_events.h"

#include "base/libc.h"
#include "base/readable.h"
#include "call_state.h"
#include "libgc/libgc.h"
#include "tracers.h"

#include <stdlib.h>
#include <unistd.h>

struct spawn {
	void *(*routine)(void *);
	void *argument;
	uint32_t parent;
};

static _Atomic bool is_started;

void thread_events_start(void)
{
	is_started = true;
}

static void report(const struct call_state *thread, enum gclife_point point, uint32_t parent)
{
	const unsigned tracers = tracers_ask(tracers_general, point, thread->id);
	if (!tracers)
		return;
	const struct gclife_thread event = {{point, thread->id, clock_now(), log_tag()}, parent};
	tracers_give(tracers, &event.event, event.event.time);
}

void thread_events_exit(const struct call_state *thread)
{
	static THREAD_LOCAL bool has_left;
	if (!has_left)
		report(thread, GCLIFE_ON_EXIT, 0);
	has_left = true;
}

static __attribute__((noinline)) void announce(uint32_t parent)
{
	struct call_state *thread = call_state_begin((uintptr_t)__builtin_dwarf_cfa());
	if (thread) {
		report(thread, GCLIFE_ON_SPAWN, parent);
		call_state_end(thread);
	}
}

static void *run(void *data)
{
	const struct spawn spawn = *(struct spawn *)data;
	free(data);
	announce(spawn.parent);
	return spawn.routine(spawn.argument);
}

/*
 * libgc's marker threads are not reported. They are recognized by their argument, which is a small
 * number, while libgc passes an address to its other threads.
 */
static bool is_of_interest(void *(*routine)(void *), const void *argument)
{
	if (!PEEK(is_started) || !call_state_may_lock() || own_calls.in_callback ||
	    (libgc_contains(*(void **)&routine) && (uintptr_t)argument < 4096))
		return false;
	return tracers_ask(tracers_general, GCLIFE_ON_SPAWN, 0) ||
	       tracers_ask(tracers_general, GCLIFE_ON_EXIT, 0);
}

int thread_events_create(pthread_t *thread, const pthread_attr_t *attributes,
                         void *(*routine)(void *), void *argument)
{
	readable_note_thread(attributes);
	struct spawn *spawn = is_of_interest(routine, argument) ? malloc(sizeof *spawn) : NULL;
	if (!spawn)
		return libc()->pthread_create(thread, attributes, routine, argument);
	*spawn = (struct spawn){routine, argument, (uint32_t)gettid()};
	const int error = libc()->pthread_create(thread, attributes, run, spawn);
	if (error)
		free(spawn);
	return error;
}
