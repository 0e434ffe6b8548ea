/* Finds out which events the tracing sessions want from this process, and opens the output. */
#ifndef GCLIFE_SESSIONS_H
#define GCLIFE_SESSIONS_H

#include "trace/output.h"

/* How this process came to be. */
enum lineage {
	LINEAGE_FIRST,
	LINEAGE_FORKED,
	LINEAGE_ADOPTED, /* made by _Fork() or clone(), which tell neither libgc nor LTTng */
};

/* Returns false after the process's last records, and while a session asks it to detach. */
bool sessions_may_be_written(void);
/* Returns the kinds of object event (KIND_PACKED, KIND_PLAIN) that are wanted now. */
unsigned sessions_kinds(void);
/* Returns true if the finalizer detector should be used when these kinds are written. */
bool sessions_want_finalizers(unsigned kinds);
/* Returns true if the sessions recently refused this process, so that asking again can wait. */
bool sessions_have_refused(void);
/* Makes sessions_have_refused() return true until the coarse clock next ticks. */
void sessions_refuse_for_this_tick(void);

/* Returns true if objects may have been born while tracking was off. */
bool sessions_joined_late(void);
/* Notes that objects are born while tracking is off. */
void sessions_note_untracked(void);
/* Returns true if every object is tracked: none was missed, and sampling is off. */
bool sessions_know_all(void);
enum lineage sessions_lineage(void);
/* Makes sessions_may_be_written() return false from now on. */
void sessions_leave_for_good(void);
/* Tells the recorder, if there is one, why the trace will lack this process. */
void sessions_note_miss(enum wire_recording_end cause);

/* The remaining functions need the records lock. */

/*
 * Opens the output, which writes the start of this process to the trace. Returns false if no
 * session's filter accepts the process.
 */
bool sessions_open(unsigned kinds);
/*
 * Makes sure that the output is open for events that are not about objects, such as traced calls.
 * Returns false if no session wants this process.
 */
bool sessions_open_for_calls(void);
void sessions_forked(enum lineage how);

#endif
