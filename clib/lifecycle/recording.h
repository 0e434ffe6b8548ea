/* Follows the sessions: starts tracking objects when one wants them, and stops when none does. */
#ifndef GCLIFE_RECORDING_H
#define GCLIFE_RECORDING_H

#include "trace/output.h"

/* Catches up with the sessions, and says whether objects are tracked. Hold no lock. */
bool recording_update(void);
/* Whether the sessions have just been found to want nothing of this process. */
bool recording_is_refused(void);
/* Loads LTTng if a session daemon has appeared, and this is a place to do so. */
void recording_find_daemon(void);
/* For events that are not of objects: whether a session takes them. Needs the records lock. */
bool recording_open_output(void);
/* Keeps the collection hook in place from now on, with or without a session. Hold no lock. */
void recording_watch_collections(void);
/* From the ticker. Says whether a recording is under way. */
bool recording_flush(void);

/* Whether every object of the program's is in the ledger. */
bool recording_knows_all(void);
enum lineage {
	LINEAGE_FIRST,
	LINEAGE_FORKED,
	LINEAGE_ADOPTED, /* a child of _Fork or clone, of which neither libgc nor LTTng was told */
};
enum lineage recording_lineage(void);

/* Writes the last records of the process. Hold no lock. */
void recording_finish(uint32_t flags);
/* Writes an end that need not be the last, or withdraws one. Needs the records lock. */
void recording_mark_end(uint32_t flags);
/* Writes nothing more, ever, so the trace shows a process without an end. */
void recording_give_up(void);
/* Tells the recorder, if there is one, why the trace will lack this process. */
void recording_note_miss(enum wire_recording_end cause);
/* The program has called a libgc in a way that no hook saw, so the trace is not whole. */
void recording_note_bypass(void);
/* In a child, under the records lock. */
void recording_forked(enum lineage how);

#endif
