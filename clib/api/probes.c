/* The public functions for probes, which a programmer puts into the code by hand. */
#include "calls/call_output.h"
#include "calls/tracers.h"
#include "lifecycle/start.h"
#include "lifecycle/watch.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

enum { TEXT_MAX = 1023 };

struct firing {
	struct call_state *thread;
	unsigned tracers;
};

/*
 * Returns true if some tracer wants the probe, and then leaves the thread's state marked busy. If
 * `is_needed` is set, a probe that cannot be reported here is counted as lost.
 */
static bool begin(struct firing *firing, bool is_needed)
{
	firing->thread = runtime_enter_calls() ? call_state_begin((uintptr_t)firing) : NULL;
	if (!firing->thread) {
		if (is_needed)
			call_output_lose(call_state_refusal());
		return false;
	}
	firing->tracers = tracers_ask(tracers_general, GCLIFE_ON_PROBE, firing->thread->id);
	watch_signals();
	if (!firing->tracers)
		call_state_end(firing->thread);
	return firing->tracers;
}

static void fire(const struct firing *firing, const struct gclife_probe *probe, const char *text)
{
	const struct gclife_fired fired = {
	        {GCLIFE_ON_PROBE, firing->thread->id, clock_now(), log_tag()}, probe, text};
	tracers_give(firing->tracers, &fired.event, fired.event.time);
	call_state_end(firing->thread);
}

int gclife_listening(void)
{
	struct firing firing;
	if (!begin(&firing, false))
		return 0;
	call_state_end(firing.thread);
	return 1;
}

void gclife_fire(const struct gclife_probe *probe)
{
	struct firing firing;
	if (begin(&firing, true))
		fire(&firing, probe, NULL);
}

void gclife_print(const char *text)
{
	struct firing firing;
	if (begin(&firing, true))
		fire(&firing, NULL, text ? text : "");
}

void gclife_printf(const char *format, ...)
{
	struct firing firing;
	if (!begin(&firing, true))
		return;
	const int error = errno;
	/*
	 * The buffer holds one byte more than the limit, so that a tracer can see that a text was
	 * cut.
	 */
	char text[TEXT_MAX + 2] = "";
	va_list arguments;
	va_start(arguments, format);
	(void)vsnprintf(text, sizeof text, format, arguments);
	va_end(arguments);
	errno = error;
	fire(&firing, NULL, text);
}
