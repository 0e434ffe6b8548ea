/* Encodes a thread's calls for the gclife:calls event. wire.h has the format. */
#ifndef GCLIFE_STREAM_H
#define GCLIFE_STREAM_H

#include "call_state.h"
#include "trace/output.h"

/* With every detail. */
enum { STREAM_RECORD_MAX = (12 + 2 * PATTERN_ARGUMENTS) * WIRE_VARINT_MAX };

static inline bool stream_is_full(const struct stream *stream)
{
	return PEEK(stream->length) > STREAM_BYTES - STREAM_RECORD_MAX ||
	       stream->epoch != output_epoch() || !stream->epoch;
}

/* Only the owner. It takes the records lock when its buffer is full. */
void stream_append(struct call_state *thread, const struct gclife_call *call);
/* Needs the records lock. */
void stream_send(struct call_state *thread);

#endif
