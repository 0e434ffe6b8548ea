#include "calls.h"

#include "breakpoint.h"
#include "deaths/collection.h"
#include "lock.h"
#include "process/environment.h"
#include "recording.h"
#include "stream.h"
#include "totals.h"
#include "tracers.h"

#include <pthread.h>
#include <unistd.h>

enum { FLUSHES_PER_TOTALS = 10 };

static _Atomic bool started;

static void write_pending(bool with_totals, bool is_last)
{
	for (struct tracee *thread = tracees; thread; thread = thread->next)
		stream_send(thread);
	if (with_totals)
		totals_write(is_last);
	if (is_last)
		writer_finish();
}

static void flush(void)
{
	static unsigned count;
	if (writer_open())
		write_pending(++count % FLUSHES_PER_TOTALS == 0, false);
}

static void finish(void)
{
	if (output_is_open() && writer_open())
		write_pending(true, true);
}

static void forked(void)
{
	tracee_forked();
	totals_forked();
	tracers_forked();
	writer_forked();
}

static void on_collection(const struct collection *collection)
{
	const uint32_t thread = tracee ? tracee->id : (uint32_t)gettid();
	const unsigned tracers = tracers_ask(tracers_general, GCLIFE_ON_COLLECTION, thread);
	if (!tracers)
		return;
	const struct gclife_collection event = {
	        {GCLIFE_ON_COLLECTION, thread, collection->start, tracee_tag()},
	        collection->pause,
	        collection->duration,
	        collection->heap_size,
	        collection->free_bytes};
	tracers_give(tracers, &event.event, UINT64_MAX);
}

static void preset(unsigned kind, const char *lines)
{
	static char line[PATTERN_MAX + 2]; /* what does not fit is too long, and is refused */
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
	static const struct companion companion = {flush, finish, forked};
	in_callback++; /* loading LTTng may call the program's own malloc */
	runtime_start_tracing();
	HOLD(LOCK_RECORDS);
	writer_start();
	recording.companion = &companion;
	collection_listener = on_collection;
	for (unsigned kind = 0; kind < KIND_COUNT; kind++) {
		const char *lines = environment_get(variables[kind]);
		preset(1U << kind, lines ? lines : "");
	}
	started = true;
	in_callback--;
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

bool calls_may_begin(void)
{
	if (!tracee_may_lock() || (in_callback && !started))
		return false;
	calls_start();
	return true;
}
