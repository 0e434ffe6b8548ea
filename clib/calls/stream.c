#include "stream.h"

#include "base/lock.h"
#include "call_output.h"
#include "format/call_wire.h"
#include "trace/modules.h"

_Static_assert((int)STREAM_BYTES <= RECORD_BYTES, "a buffer fits a packet");

void stream_send(struct call_state *thread)
{
	struct stream *stream = &thread->stream;
	const uint32_t length = atomic_load_explicit(&stream->length, memory_order_acquire);
	if (length > stream->sent && stream->epoch == output_epoch())
		call_output_packet(thread->id, stream->bytes + stream->sent, length - stream->sent);
	stream->sent = length;
}

/*
 * Sends the buffer and starts it again with absolute values, so that a reader that has missed a
 * packet can resume from here.
 */
static void begin_again(struct call_state *thread)
{
	struct stream *stream = &thread->stream;
	const struct usage *usage = &thread->usage;
	stream_send(thread);
	uint8_t *out = calls_put_sync(stream->bytes, usage->wall, usage->cpu, usage->objects,
	                              usage->bytes);
	stream->last = *usage;
	stream->epoch = output_epoch();
	stream->sent = 0;
	stream->length = (uint32_t)(out - stream->bytes);
}

static __attribute__((noinline)) bool prepare(struct call_state *thread,
                                              const struct gclife_call *call)
{
	HOLD(LOCK_RECORDS);
	if (!call_output_open())
		return false;
	call_output_describe(functions[((const struct function *)call->function)->number]);
	if (call->caller)
		module_of(call->caller);
	if (stream_is_full(&thread->stream))
		begin_again(thread);
	return true;
}

static __attribute__((noinline)) uint8_t *put_details(uint8_t *out, const struct gclife_call *call,
                                                      const struct usage *step)
{
	if (step->wall != step->cpu)
		out = calls_put_detail(out, WIRE_IDLE, step->wall - step->cpu);
	if (step->objects)
		out = calls_put_made(out, step->objects, step->bytes);
	for (size_t i = 0; i < call->value_count; i++)
		out = calls_put_value(out, call->values[i].is, call->values[i].as.natural);
	return call->caller ? calls_put_detail(out, WIRE_CALLER, (uintptr_t)call->caller) : out;
}

void stream_append(struct call_state *thread, const struct gclife_call *call)
{
	struct stream *stream = &thread->stream;
	const struct function *function = (const struct function *)call->function;
	if (!LIKELY(!stream_is_full(stream) && PEEK(function->described) == stream->epoch &&
	            !call->caller) &&
	    !prepare(thread, call))
		return;
	const struct usage step = usage_between(&stream->last, &thread->usage);
	usage_copy(&stream->last, &thread->usage);
	uint8_t *out = stream->bytes + PEEK(stream->length);
	if (!LIKELY(step.wall == step.cpu && !step.objects && !call->value_count && !call->caller))
		out = put_details(out, call, &step);
	if (call->event.point == GCLIFE_ON_CALL)
		out = calls_put_entry(out, step.wall, function->number);
	else
		out = calls_put_exit(out, step.wall, call->unwound);
	atomic_store_explicit(&stream->length, (uint32_t)(out - stream->bytes),
	                      memory_order_release);
}
