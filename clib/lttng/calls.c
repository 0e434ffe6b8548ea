#include "lttng/calls.h"

#include "lttng/consumer.h"
#include "lttng/gclife_events.h"

#define STATE(name) (&lttng_ust_tracepoint_gclife___##name.state)
#define WRITE(name, ...)                                                                           \
	WRITE_EVENT(EVENT_SMALL, gclife, name, &gclife_provider_1()->identity, __VA_ARGS__)

/* LTTng drops an event that is larger than one of its buffers. */
enum { TEXT_MAX = 1023 };

static const char *within_bounds(const char *text, char copy[TEXT_MAX + 1])
{
	if (!text || strnlen(text, TEXT_MAX + 1) <= TEXT_MAX)
		return text ? text : "";
	(void)stpcpy(mempcpy(copy, text, utf8_length_within(text, TEXT_MAX - strlen("..."))),
	             "...");
	return copy;
}

static bool takes(enum gclife_point point)
{
	const bool enabled[] = {*STATE(calls) | *STATE(call_entry),
	                        *STATE(calls) | *STATE(call_exit),
	                        *STATE(thread_spawn),
	                        *STATE(thread_exit),
	                        *STATE(message_send),
	                        *STATE(message_receive),
	                        false,
	                        *STATE(token),
	                        *STATE(probe) | *STATE(probe_text)};
	return enabled[point];
}

static void write_function(const struct function *function)
{
	WRITE(function, function);
}

static void write_breakpoint(const char *action, const char *kind, const char *pattern,
                             long matched)
{
	WRITE(breakpoint, action, kind, pattern, matched);
}

static void write_calls(uint32_t thread, const struct packet *packet)
{
	WRITE_EVENT(event_with(packet), gclife, calls, &gclife_provider_1()->identity, thread,
	            packet);
}

static void write_call(const struct gclife_call *call, const struct usage *usage,
                       const char *values)
{
	if (call->kind == GCLIFE_META)
		WRITE(meta_call, call, values);
	else if (call->event.point == GCLIFE_ON_CALL)
		WRITE(call_entry, call, usage, values);
	else
		WRITE(call_exit, call, usage, values);
}

static void write_totals(const struct function *function, uint32_t thread,
                         const struct totals *totals)
{
	WRITE(call_totals, function, thread, totals);
}

static void write_last(uint32_t thread, const struct usage *usage)
{
	WRITE(thread_last, thread, usage);
}

static void write_end(const struct calls_end *end)
{
	WRITE(process_calls, end);
}

/* Not on the stack, which may be small. The records lock guards them. */
static char copies[4][TEXT_MAX + 1];

static void write_message(const struct gclife_message *message)
{
	const char *channel = within_bounds(message->channel, *copies);
	if (message->event.point == GCLIFE_ON_TOKEN)
		WRITE(token, message, channel);
	else if (message->received)
		WRITE(message_receive, message, channel);
	else
		WRITE(message_send, message, channel);
}

static void write_probe(const struct gclife_fired *fired)
{
	if (!fired->probe) {
		WRITE(probe_text, &fired->event, within_bounds(fired->text, *copies));
		return;
	}
	struct gclife_probe probe = *fired->probe;
	for (size_t i = 0; i < 4; i++)
		probe.strings[i] = within_bounds(probe.strings[i], copies[i]);
	WRITE(probe, &fired->event, &probe);
}

static void write_event(const struct gclife_event *event)
{
	const void *whole = event;
	if (event->point == GCLIFE_ON_SPAWN)
		WRITE(thread_spawn, whole);
	else if (event->point == GCLIFE_ON_EXIT)
		WRITE(thread_exit, event);
	else if (event->point == GCLIFE_ON_PROBE)
		write_probe(whole);
	else
		write_message(whole);
}

const struct call_provider lttng_calls = {
        .packed = STATE(calls),
        .plain = STATE(call_entry),
        .meta = STATE(meta_call),
        .has_totals = STATE(call_totals),
        .takes = takes,
        .function = write_function,
        .breakpoint = write_breakpoint,
        .calls = write_calls,
        .call = write_call,
        .totals = write_totals,
        .last = write_last,
        .event = write_event,
        .end = write_end,
};
