/* Decodes the records of a gclife:calls event. wire.h has the format. */
#ifndef GCLIFE_UNPACK_CALLS_H
#define GCLIFE_UNPACK_CALLS_H

#include "calls.h"

/* False if they are damaged; those before the damage are booked. */
bool unpack_calls(struct call_thread *thread, const uint8_t *bytes, size_t length);

#endif
