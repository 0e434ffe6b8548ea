#include "lttng_tracer.h"

#include "base/lock.h"
#include "call_output.h"
#include "call_state.h"
#include "stream.h"

static const volatile int off;
struct call_switches lttng_switches = {&off, &off};
static _Atomic bool follows_threads;

void lttng_tracer_follow_threads(void)
{
	follows_threads = true;
}

static bool is_heard(void)
{
	if (output_is_open())
		return true;
	HOLD(LOCK_RECORDS);
	return call_output_open();
}

bool lttng_tracer_takes_call(enum gclife_kind kind)
{
	if (kind == GCLIFE_META)
		return *provider_switch(RECORD_META_CALL) && is_heard();
	if (!*PEEK(lttng_switches.packed) &&
	    PEEK(lttng_switches.packed) != call_output_switch(RECORD_CALLS))
		lttng_switches.packed = call_output_switch(RECORD_CALLS);
	if (!*PEEK(lttng_switches.plain) && !provider_is_ring() &&
	    PEEK(lttng_switches.plain) != call_output_switch(RECORD_CALL_ENTRY))
		lttng_switches.plain = call_output_switch(RECORD_CALL_ENTRY);
	return (*PEEK(lttng_switches.packed) || *PEEK(lttng_switches.plain)) && is_heard();
}

static __attribute__((noinline)) void write_plain(const struct gclife_call *call)
{
	HOLD(LOCK_RECORDS);
	if (call_output_open())
		call_output_call(call, &own_calls.state->usage);
}

void lttng_tracer_call(__attribute__((unused)) void *unused, const struct gclife_call *call)
{
	if (call->kind == GCLIFE_TRACE && *PEEK(lttng_switches.packed))
		stream_append(own_calls.state, call);
	if (call->kind != GCLIFE_TRACE || *PEEK(lttng_switches.plain))
		write_plain(call);
}

/* Collections are left out, because the tracking of objects already writes them. */
static bool takes(enum gclife_point point)
{
	static const enum record_kind kinds[][2] = {
	        [GCLIFE_ON_CALL] = {RECORD_CALLS, RECORD_CALL_ENTRY},
	        [GCLIFE_ON_RETURN] = {RECORD_CALLS, RECORD_CALL_EXIT},
	        [GCLIFE_ON_SPAWN] = {RECORD_THREAD_SPAWN, RECORD_THREAD_SPAWN},
	        [GCLIFE_ON_EXIT] = {RECORD_THREAD_EXIT, RECORD_THREAD_EXIT},
	        [GCLIFE_ON_SEND] = {RECORD_MESSAGE_SEND, RECORD_MESSAGE_SEND},
	        [GCLIFE_ON_RECEIVE] = {RECORD_MESSAGE_RECEIVE, RECORD_MESSAGE_RECEIVE},
	        [GCLIFE_ON_TOKEN] = {RECORD_TOKEN, RECORD_TOKEN},
	        [GCLIFE_ON_PROBE] = {RECORD_PROBE, RECORD_PROBE_TEXT}};
	return point != GCLIFE_ON_COLLECTION &&
	       (*provider_switch(kinds[point][0]) || *provider_switch(kinds[point][1]));
}

static enum gclife_answer enabled(__attribute__((unused)) void *data, enum gclife_point point,
                                  __attribute__((unused)) uint32_t thread)
{
	const bool is_of_thread = point == GCLIFE_ON_SPAWN || point == GCLIFE_ON_EXIT;
	return (!is_of_thread || PEEK(follows_threads)) && takes(point) && is_heard()
	               ? GCLIFE_ANSWER_TRACE
	               : GCLIFE_ANSWER_DISCARD;
}

static void write_event(const struct gclife_event *event)
{
	HOLD(LOCK_RECORDS);
	if (call_output_open())
		call_output_event(event);
}

static void on_thread(__attribute__((unused)) void *data, const struct gclife_thread *thread)
{
	write_event(&thread->event);
}

static void on_message(__attribute__((unused)) void *data, const struct gclife_message *message)
{
	write_event(&message->event);
}

static void on_probe(__attribute__((unused)) void *data, const struct gclife_fired *fired)
{
	write_event(&fired->event);
}

const struct gclife_tracer lttng_tracer = {
        .struct_size = sizeof lttng_tracer,
        .enabled = enabled,
        .call = lttng_tracer_call,
        .thread = on_thread,
        .message = on_message,
        .token = on_message,
        .probe = on_probe,
};
