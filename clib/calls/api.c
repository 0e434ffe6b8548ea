/* The public functions for breakpoints. */
#include "base/lock.h"
#include "breakpoint.h"
#include "calls.h"
#include "totals.h"

static long change(enum action action, unsigned kinds, const char *pattern)
{
	if (!calls_may_begin())
		return GCLIFE_BUSY;
	HOLD(LOCK_RECORDS);
	return breakpoint_change(action, kinds, pattern ? pattern : "");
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
	struct readings readings = {0};
	long matched = GCLIFE_BUSY;
	if (calls_may_begin()) {
		HOLD(LOCK_RECORDS);
		const struct pattern *parsed = breakpoint_find(pattern ? pattern : "", &matched);
		if (parsed)
			matched = totals_read(parsed, &readings);
	}
	for (size_t i = 0; matched > 0 && i < readings.count; i++)
		each(data, (const struct gclife_reading *)readings.memory.start + i);
	region_release(&readings.memory);
	return matched;
}

const char *gclife_pattern_error(const char *pattern)
{
	struct pattern parsed;
	return pattern_parse(&parsed, pattern ? pattern : "");
}

long gclife_trace_thread(uint32_t thread, int on)
{
	if (!calls_may_begin())
		return GCLIFE_BUSY;
	HOLD(LOCK_RECORDS);
	return call_state_select(thread, on) ? 1 : GCLIFE_NO_ROOM;
}
