/* Encodes a thread's calls for the gclife:calls event. wire.h has the format. */
#ifndef GCLIFE_STREAM_H
#define GCLIFE_STREAM_H

#include "call_state.h"

/* Only the owner. It takes the records lock when its buffer is full. */
void stream_append(struct call_state *thread, const struct gclife_call *call);
/* Needs the records lock. */
void stream_send(struct call_state *thread);

#endif
