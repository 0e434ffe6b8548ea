/* Encodes a thread's calls for the gclife:calls event. wire.h has the format. */
#ifndef GCLIFE_STREAM_H
#define GCLIFE_STREAM_H

#include "tracee.h"

/* Only the owner. It takes the records lock when its buffer is full. */
void stream_append(struct tracee *thread, const struct gclife_call *call);
/* Needs the records lock. */
void stream_send(struct tracee *thread);

#endif
