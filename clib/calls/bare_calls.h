/*
 * The fast path for the most common traced call, which is called bare: it has no arguments or
 * result to report, and goes only to the packed stream. Its record is written straight into the
 * thread's buffer, and no event structure is built.
 *
 * bare_enter() and bare_leave() return false, with nothing changed, if the slow path in frames.h
 * must do the work. The caller must have marked the thread's state busy.
 */
#ifndef GCLIFE_BARE_CALLS_H
#define GCLIFE_BARE_CALLS_H

#include "format/call_wire.h"
#include "frames.h"
#include "stream.h"
#include "tracers.h"

/*
 * Returns true if the next record can be written without a lock, and with no detail but its time.
 */
static inline bool bare_record_fits(const struct call_state *thread,
                                    const struct function *function)
{
	const struct stream *stream = &thread->stream;
	return LIKELY(*PEEK(lttng_switches.packed)) && LIKELY(!*PEEK(lttng_switches.plain)) &&
	       LIKELY(!stream_is_full(stream)) &&
	       LIKELY(PEEK(function->described) == stream->epoch) &&
	       LIKELY(stream->last.wall == thread->usage.wall) &&
	       LIKELY(stream->last.objects == own_log.made.objects) &&
	       LIKELY(!own_log.log || own_log.log->summed == PEEK(own_log.log->count));
}

/*
 * Writes the tag and time of a record, and returns the address after them. Returns null if the real
 * clock must be read, or if the time since the last record does not fit in two bytes.
 */
static inline uint8_t *bare_put_head(struct call_state *thread, enum wire_call tag)
{
	struct stream *stream = &thread->stream;
	uint64_t now;
	if (!LIKELY(counter_clock_read(&thread->clock, &now)))
		return NULL;
	const uint64_t step = now - thread->usage.wall, head = step << WIRE_TAG_BITS | tag;
	if (!LIKELY(step < 1 << (14 - WIRE_TAG_BITS)))
		return NULL;
	stream->last.wall = thread->usage.wall = now;
	stream->last.cpu = thread->usage.cpu += step;
	/*
	 * This encodes as wire_put() does, but without a branch, which would often be mispredicted.
	 */
	uint8_t *out = stream->bytes + PEEK(stream->length);
	const unsigned is_long = head >= 0x80;
	out[0] = (uint8_t)(head | is_long << 7);
	out[1] = (uint8_t)(head >> 7);
	return out + 1 + is_long;
}

static inline void bare_publish(struct stream *stream, const uint8_t *end)
{
	atomic_store_explicit(&stream->length, (uint32_t)(end - stream->bytes),
	                      memory_order_release);
}

static inline bool bare_enter(struct call_state *thread, struct function *function, uintptr_t stack,
                              const void *caller, bool calls_itself)
{
	struct frame *frame = call_state_frame(thread, thread->depth);
	if (!LIKELY(thread->depth && call_state_has_room(thread, function->number)) ||
	    !LIKELY(stack < frame[-1].body && frame[-1].extra <= MOST_EXTRA_STACK) ||
	    !LIKELY(PEEK(thread->traced) && PEEK(tracers_general) == TRACERS_BUILT_IN) ||
	    !LIKELY(!usdt_takes_calls() && call_state_is_outside_runtime()) ||
	    !bare_record_fits(thread, function))
		return false;
	uint8_t *out = bare_put_head(thread, WIRE_ENTERED);
	if (!out)
		return false;
	frame->function = function;
	frame->body = stack;
	frame->caller = caller;
	frame->place = NULL;
	frame->extra = frame[-1].extra;
	frame->serial = ++thread->serial;
	frame->chain = 0;
	frame->tracers = TRACER_LTTNG;
	frame->metas = frame->results = 0;
	frame->exitless = frame->timed = frame->outermost = false;
	frame->pending = calls_itself;
	frame->is_bare = true;
	atomic_signal_fence(memory_order_seq_cst);
	thread->depth++;
	call_state_slot(thread, function->number)->active++;
	bare_publish(&thread->stream, wire_put(out, function->number));
	return true;
}

/* `frame` must be the topmost frame. */
static inline bool bare_leave(struct call_state *thread, const struct frame *frame)
{
	const uint8_t *end = LIKELY(frame->is_bare) && bare_record_fits(thread, frame->function)
	                             ? bare_put_head(thread, WIRE_RETURNED)
	                             : NULL;
	if (!end)
		return false;
	thread->depth--;
	call_state_slot(thread, frame->function->number)->active--;
	bare_publish(&thread->stream, end);
	return true;
}

#endif
