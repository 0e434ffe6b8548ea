/* Encodes a thread's calls for the gclife:calls event. format/call_wire.h describes the format. */
#ifndef GCLIFE_STREAM_H
#define GCLIFE_STREAM_H

#include "call_state.h"
#include "trace/output.h"

/* The size of a record that has every optional detail. */
enum { STREAM_RECORD_MAX = (12 + 2 * PATTERN_ARGUMENTS) * WIRE_VARINT_MAX };

/* Returns true if the buffer must start again: it is full, or belongs to no current output. */
static inline bool stream_is_full(const struct stream *stream)
{
	return PEEK(stream->length) > STREAM_BYTES - STREAM_RECORD_MAX ||
	       stream->epoch != output_epoch() || !stream->epoch;
}

/*
 * Appends a call or a return. Only the buffer's own thread may call this. It takes the records lock
 * if the buffer is full, or if the function or its caller has to be described first.
 */
void stream_append(struct call_state *thread, const struct gclife_call *call);
/* Writes the records that have not been sent yet as a packet. It needs the records lock. */
void stream_send(struct call_state *thread);

#endif
