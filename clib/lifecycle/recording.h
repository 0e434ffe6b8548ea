/* Starts tracking objects when a session wants them, and stops when none does. */
#ifndef GCLIFE_RECORDING_H
#define GCLIFE_RECORDING_H

#include "objects/sessions.h"

/* Catches up with the sessions, and says whether objects are tracked. See watch_update(). */
bool recording_update(void);
/* Keeps the collection hook in place from now on, with or without a session. Hold no lock. */
void recording_watch_collections(void);
/* Writes what a quiet program has left pending, and notices sessions that have ended. */
void recording_flush(void);

/* Writes the last records of the process. Hold no lock. */
void recording_finish(uint32_t flags);
/* Writes an end that need not be the last, or withdraws one. Needs the records lock. */
void recording_mark_end(uint32_t flags);
/* Writes nothing more, so the trace shows a process without an end. */
void recording_give_up(void);
/* The program has called libgc in a way that no hook saw, so the trace is not whole. */
void recording_note_bypass(void);
/* Call it in a child, under the records lock. */
void recording_forked(enum lineage how);

#endif
