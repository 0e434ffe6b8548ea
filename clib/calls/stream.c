#include "stream.h"

#include "base/lock.h"
#include "call_output.h"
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

static inline uint8_t *put_detail(uint8_t *out, enum wire_detail detail, uint64_t operand)
{
	return wire_put(wire_put(out, detail << WIRE_TAG_BITS | WIRE_DETAIL), operand);
}

/* A reader that has missed a packet can take up the thread again here. */
static void begin_again(struct call_state *thread)
{
	struct stream *stream = &thread->stream;
	const struct usage *usage = &thread->usage;
	stream_send(thread);
	uint8_t *out = wire_put(put_detail(stream->bytes, WIRE_SYNC, usage->wall), usage->cpu);
	out = wire_put(wire_put(out, usage->objects), usage->bytes);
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
		out = put_detail(out, WIRE_IDLE, step->wall - step->cpu);
	if (step->objects)
		out = wire_put(put_detail(out, WIRE_MADE, step->objects), step->bytes);
	for (size_t i = 0; i < call->value_count; i++)
		out = wire_put(put_detail(out, WIRE_VALUE, call->values[i].is),
		               wire_step(0, call->values[i].as.natural));
	return call->caller ? put_detail(out, WIRE_CALLER, (uintptr_t)call->caller) : out;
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
		out = wire_put(wire_put(out, step.wall << WIRE_TAG_BITS | WIRE_ENTERED),
		               function->number);
	else
		out = wire_put(out, step.wall << WIRE_TAG_BITS |
		                            (call->unwound ? WIRE_UNWOUND : WIRE_RETURNED));
	atomic_store_explicit(&stream->length, (uint32_t)(out - stream->bytes),
	                      memory_order_release);
}
