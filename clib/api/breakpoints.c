/* The public functions that set, clear and read breakpoints. gclife-trace.h documents them. */
#include "calls/operations.h"
#include "lifecycle/start.h"
#include "lifecycle/watch.h"

/* Each thread buffers its calls and totals, so a recording needs the thread that flushes them. */
static long change(enum action action, unsigned kinds, const char *pattern)
{
	if (!runtime_enter_calls())
		return GCLIFE_BUSY;
	const long result = operations_change(action, kinds, pattern ? pattern : "");
	if (output_is_open())
		watch_start_thread();
	watch_signals();
	return result;
}

long gclife_set(unsigned kinds, const char *pattern)
{
	return change(ACTION_SET, kinds, pattern);
}

long gclife_clear(unsigned kinds, const char *pattern)
{
	return change(ACTION_CLEAR, kinds, pattern);
}

long gclife_pause(unsigned kinds, const char *pattern)
{
	return change(ACTION_PAUSE, kinds, pattern);
}

long gclife_restart(unsigned kinds, const char *pattern)
{
	return change(ACTION_RESTART, kinds, pattern);
}

long gclife_read(const char *pattern,
                 void (*each)(void *data, const struct gclife_reading *reading), void *data)
{
	return runtime_enter_calls() ? operations_read(pattern ? pattern : "", each, data)
	                             : GCLIFE_BUSY;
}

const char *gclife_pattern_error(const char *pattern)
{
	struct pattern parsed;
	return pattern_parse(&parsed, pattern ? pattern : "");
}

long gclife_trace_thread(uint32_t thread, int on)
{
	return runtime_enter_calls() ? operations_trace_thread(thread, on) : GCLIFE_BUSY;
}
