#include "writer.h"

#include "breakpoint.h"
#include "lock.h"
#include "process/environment.h"
#include "recording.h"
#include "stream.h"
#include "values.h"

static const volatile int off;
const volatile int *writer_packed = &off, *writer_plain = &off;

static _Atomic uint32_t flags;
static _Atomic uint64_t lost;
static _Atomic bool follows_threads;
static struct calls_end written;
static uint32_t epoch;
static struct packet packet;

void writer_start(void)
{
	const char *wanted = environment_get(WIRE_ENV_CALL_EVENTS);
	if (provider && !(wanted && strcmp(wanted, "plain") == 0))
		writer_packed = provider->calls->packed;
	if (provider && !(wanted && strcmp(wanted, "packed") == 0))
		writer_plain = provider->calls->plain;
}

void writer_note(enum wire_calls_end flag)
{
	if (!(PEEK(flags) & flag))
		flags |= flag;
}

void writer_lose(void)
{
	if (!in_callback)
		lost++;
}

void writer_follow_threads(void)
{
	follows_threads = true;
}

void writer_packet(uint32_t thread, const uint8_t *bytes, uint32_t length)
{
	packet.sequence = written.packets++;
	packet.length = length;
	memset(mempcpy(packet.words, bytes, length), 0, -(size_t)length % sizeof(uint64_t));
	provider->calls->calls(thread, &packet);
}

bool writer_open(void)
{
	if (!recording_open_output())
		return false;
	if (epoch == output_epoch)
		return true;
	epoch = output_epoch;
	written = (struct calls_end){0};
	breakpoint_describe();
	/* An empty packet tells a reader that sees both kinds which one to count. */
	if (*writer_packed && *writer_plain)
		writer_packet(0, (const uint8_t *)"", 0);
	return true;
}

static bool is_heard(void)
{
	if (PEEK(output_epoch))
		return true;
	HOLD(LOCK_RECORDS);
	return writer_open();
}

bool writer_takes_call_slowly(enum gclife_kind kind)
{
	return provider &&
	       (kind == GCLIFE_META ? *provider->calls->meta : *writer_packed | *writer_plain) &&
	       is_heard();
}

void writer_describe(struct function *function)
{
	if (function->described == output_epoch)
		return;
	if (function->is.address)
		module_of(function->is.address);
	provider->calls->function(function);
	function->described = output_epoch;
}

static __attribute__((noinline)) void write_plain(const struct gclife_call *call)
{
	HOLD(LOCK_RECORDS);
	if (!writer_open())
		return;
	writer_describe(functions[((const struct function *)call->function)->number]);
	if (call->caller)
		module_of(call->caller);
	written.events += call->kind == GCLIFE_TRACE;
	provider->calls->call(call, &tracee->usage,
	                      values_format(call->values, call->value_count).text);
}

void writer_call(__attribute__((unused)) void *unused, const struct gclife_call *call)
{
	if (call->kind == GCLIFE_TRACE && *writer_packed)
		stream_append(tracee, call);
	if (call->kind != GCLIFE_TRACE || *writer_plain)
		write_plain(call);
}

void writer_totals(struct function *function, uint32_t thread, const struct totals *totals)
{
	if (!*provider->calls->has_totals)
		return;
	writer_describe(function);
	written.totals++;
	provider->calls->totals(function, thread, totals);
}

void writer_last(uint32_t thread, const struct usage *usage)
{
	provider->calls->last(thread, usage);
}

void writer_finish(void)
{
	written.flags |= atomic_exchange(&flags, 0);
	written.lost += atomic_exchange(&lost, 0);
	provider->calls->end(&written);
}

void writer_forked(void)
{
	flags = 0;
	lost = 0;
}

/* A collection is not among them: the objects' side writes that. */
static enum gclife_answer enabled(__attribute__((unused)) void *data, enum gclife_point point,
                                  __attribute__((unused)) uint32_t thread)
{
	const bool is_of_thread = point == GCLIFE_ON_SPAWN || point == GCLIFE_ON_EXIT;
	return provider && (!is_of_thread || PEEK(follows_threads)) &&
	                       provider->calls->takes(point) && is_heard()
	               ? GCLIFE_ANSWER_TRACE
	               : GCLIFE_ANSWER_DISCARD;
}

static void write_event(const struct gclife_event *event)
{
	HOLD(LOCK_RECORDS);
	if (writer_open())
		provider->calls->event(event);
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

const struct gclife_tracer writer_tracer = {
        .struct_size = sizeof writer_tracer,
        .enabled = enabled,
        .call = writer_call,
        .thread = on_thread,
        .message = on_message,
        .token = on_message,
        .probe = on_probe,
};
