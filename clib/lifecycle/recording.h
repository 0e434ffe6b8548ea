/* Starts tracking objects when a session wants them, and stops when none does. */
#ifndef GCLIFE_RECORDING_H
#define GCLIFE_RECORDING_H

#include "objects/sessions.h"

/*
 * Starts or stops tracking as the sessions now want, and returns true if objects are tracked. Most
 * callers should use watch_update() instead.
 */
bool recording_update(void);
/* Keeps the collection hook installed from now on, even without a session. Hold no lock. */
void recording_watch_collections(void);
/* Writes the records that an idle program has left pending, and notices sessions that ended. */
void recording_flush(void);

/* Writes the last records of the process, with WIRE_END_* flags. Call it with no lock held. */
void recording_finish(uint32_t flags);
/* Writes an end and leaves the output open, or withdraws such an end. It needs the records lock. */
void recording_mark_end(uint32_t flags);
/* Stops all writing, so that the trace shows a process without an end. */
void recording_give_up(void);
/* Marks the trace as incomplete, because the program has called libgc past the hooks. */
void recording_note_bypass(void);
/* Call this in the child of a fork, under the records lock. */
void recording_forked(enum lineage how);

#endif
