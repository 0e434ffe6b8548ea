/* What the tracing sessions want of this process, and opening its output for them. */
#ifndef GCLIFE_SESSIONS_H
#define GCLIFE_SESSIONS_H

#include "trace/output.h"

enum lineage {
	LINEAGE_FIRST,
	LINEAGE_FORKED,
	LINEAGE_ADOPTED, /* a child of _Fork() or clone(), of which neither libgc nor LTTng was told
	                  */
};

/* False after the last records, and while a session asks for them. */
bool sessions_may_be_written(void);
/* The kinds of event for objects that some session has enabled. */
unsigned sessions_kinds(void);
/* Whether deaths are to be found by finalizers when these kinds are written. */
bool sessions_want_finalizers(unsigned kinds);
/* Whether the sessions were found to want nothing of this process a moment ago. */
bool sessions_have_refused(void);
/* Makes that true until the coarse clock next ticks. */
void sessions_refuse_for_this_tick(void);

/* Whether some objects were born while none were tracked. The second function says that some were.
 */
bool sessions_joined_late(void);
void sessions_note_untracked(void);
/* Whether every object of the program's is in the ledger. */
bool sessions_know_all(void);
enum lineage sessions_lineage(void);
/* Nothing is written from now on. */
void sessions_leave_for_good(void);
/* Tells the recorder, if there is one, why the trace will lack this process. */
void sessions_note_miss(enum wire_recording_end cause);

/* The rest need the records lock. */

/* Begins this process in the trace. Returns false if the sessions' filters want nothing of it. */
bool sessions_open(unsigned kinds);
/* The same for events that are not of objects, unless the output is open already. */
bool sessions_open_for_calls(void);
void sessions_forked(enum lineage how);

#endif
