/* Books the records of a gclife:calls event. format/call_wire.h decodes them. */
#ifndef GCLIFE_UNPACK_CALLS_H
#define GCLIFE_UNPACK_CALLS_H

#include "calls.h"

/* Returns false if a record is damaged. The records before the damage are still booked. */
bool unpack_calls(struct call_thread *thread, const uint8_t *bytes, size_t length);

#endif
