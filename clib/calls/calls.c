#include "calls.h"

#include "base/environment.h"
#include "base/lock.h"
#include "breakpoint.h"
#include "call_output.h"
#include "call_state.h"
#include "frames.h"
#include "stream.h"
#include "thread_events.h"
#include "totals.h"
#include "tracers.h"

#include <pthread.h>
#include <unistd.h>

enum { FLUSHES_PER_TOTALS = 10 };

static _Atomic bool started;

static void write_pending(bool with_totals, bool is_last)
{
	FOR_EACH_CALL_STATE (thread)
		stream_send(thread);
	if (with_totals)
		totals_write(is_last);
	if (is_last)
		call_output_finish();
}

void calls_flush(void)
{
	static unsigned count;
	if (started && call_output_open())
		write_pending(++count % FLUSHES_PER_TOTALS == 0, false);
}

void calls_finish(void)
{
	if (started && output_is_open() && call_output_open())
		write_pending(true, true);
}

void calls_forked(void)
{
	if (!started)
		return;
	call_state_forked();
	totals_forked();
	tracers_forked();
	call_output_forked();
}

void calls_thread_ends(void)
{
	struct call_state *thread = own_calls.state;
	if (!thread)
		return;
	thread->busy = (uintptr_t)__builtin_frame_address(0);
	frames_unwind(thread);
	thread_events_exit(thread);
	HOLD(LOCK_RECORDS);
	stream_send(thread);
	totals_retire(thread);
	call_state_retire();
}

void calls_collection_ended(const struct collection *collection)
{
	if (!started)
		return;
	const uint32_t thread = own_calls.state ? own_calls.state->id : (uint32_t)gettid();
	const unsigned tracers = tracers_ask(tracers_general, GCLIFE_ON_COLLECTION, thread);
	if (!tracers)
		return;
	const struct gclife_collection event = {
	        {GCLIFE_ON_COLLECTION, thread, collection->start, log_tag()},
	        collection->pause,
	        collection->duration,
	        collection->heap_size,
	        collection->free_bytes};
	tracers_give(tracers, &event.event, UINT64_MAX);
}

static void preset(unsigned kind, const char *lines)
{
	/* A line that fills this buffer is longer than any pattern may be, and so is refused. */
	static char line[PATTERN_MAX + 2];
	for (size_t length; *lines; lines += length + (lines[length] == '\n')) {
		length = strcspn(lines, "\n");
		*(char *)mempcpy(line, lines, length < sizeof line ? length : sizeof line - 1) = 0;
		if (line[strspn(line, " \t\r")])
			breakpoint_preset(kind, line);
	}
}

static void start(void)
{
	static const char *const variables[] = {WIRE_ENV_PATTERNS};
	HOLD(LOCK_RECORDS);
	call_output_start();
	thread_events_start();
	for (unsigned kind = 0; kind < KIND_COUNT; kind++) {
		const char *lines = environment_get(variables[kind]);
		preset(1U << kind, lines ? lines : "");
	}
	started = true;
}

void calls_start(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	if (!LIKELY(started))
		pthread_once(&once, start);
}

bool calls_have_started(void)
{
	return started;
}
