/*
 * Requests to a process under `gclife record`. It has no control thread, so they are written into
 * its slot of the ring.
 */
#ifndef GCLIFE_RING_REQUEST_H
#define GCLIFE_RING_REQUEST_H

#include "control_client.h"
#include "snapshot_request.h"

/* Asks for a snapshot and fills in the answer. Returns false if the process has no slot. */
bool ring_request_snapshot(pid_t pid, int patience_ms, struct control_answer *answer);
/*
 * Asks the process's recorder to copy its records to the session whose token is `watcher`. A token
 * of 0 ends the copying.
 */
void ring_request_mirror(pid_t pid, uint64_t watcher);

#endif
