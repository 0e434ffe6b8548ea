#include "operations.h"

#include "base/lock.h"
#include "totals.h"

long operations_change(enum action action, unsigned kinds, const char *pattern)
{
	HOLD(LOCK_RECORDS);
	return breakpoint_change(action, kinds, pattern);
}

static long read_totals(const char *pattern, struct readings *readings)
{
	long error = 0;
	HOLD(LOCK_RECORDS);
	const struct pattern *parsed = breakpoint_find(pattern, &error);
	return parsed ? totals_read(parsed, readings) : error;
}

/* `each` may be the program's code, so it is called without the lock. */
long operations_read(const char *pattern,
                     void (*each)(void *data, const struct gclife_reading *reading), void *data)
{
	struct readings readings = {0};
	const long matched = read_totals(pattern, &readings);
	for (size_t i = 0; matched > 0 && i < readings.count; i++)
		each(data, (const struct gclife_reading *)readings.memory.start + i);
	region_release(&readings.memory);
	return matched;
}

long operations_trace_thread(uint32_t thread, bool on)
{
	HOLD(LOCK_RECORDS);
	return call_state_select(thread, on) ? 1 : GCLIFE_NO_ROOM;
}
