/* Asking a process of `gclife record` for a snapshot. It has no thread that could answer. */
#ifndef GCLIFE_RING_REQUEST_H
#define GCLIFE_RING_REQUEST_H

#include "control_client.h"

/* False if it has no slot in a ring. Otherwise the answer is filled in. */
bool ring_request_snapshot(pid_t pid, struct control_answer *answer);
/* Has its recorder copy its records to the session with that token, or with 0 to none. Likewise. */
void ring_request_mirror(pid_t pid, uint64_t watcher);

#endif
