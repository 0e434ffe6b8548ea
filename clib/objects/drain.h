/*
 * Drains the threads' logs: the births in them get ids, enter the ledger, and are written to the
 * trace. Any thread may drain any log. Every function needs the records lock.
 */
#ifndef GCLIFE_DRAIN_H
#define GCLIFE_DRAIN_H

#include "log.h"

void drain_own_log(void);
void drain_all_logs(void);
/* Drains all logs. Births that `deadline` selects stop waiting for their types (see typing.h). */
void drain_due(struct deadline deadline);
/* Drains all logs, and leaves no birth waiting for its type. */
void drain_everything(void);
/* Like ledger_find(), but also finds an object whose birth is still in a log. */
uintptr_t *drain_and_find(const void *object);
/* Makes this thread's log ready for another birth. Returns false if memory ran out. */
bool drain_for_room(void);
/* Sets the tag of this thread's future births. Returns false if memory ran out. */
bool drain_and_tag(const char *tag);
/* Drains this thread's log and gives it up. Call this when the thread ends. */
void drain_and_retire(void);
/* Records a birth without the log, for a signal handler that may have interrupted log_append(). */
void drain_one_birth(uintptr_t address, detail_t detail);
/*
 * Tells the recorder whether it may still take births from the logs. Call this after log_close().
 * Also call it before appending the first birth that has to wait for its type, because the recorder
 * cannot read types.
 */
void drain_tell_recorder(void);

#endif
