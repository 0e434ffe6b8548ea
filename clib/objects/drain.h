/*
 * Draining the logs: their births get ids, enter the ledger, and are written to the trace. Any
 * thread may drain any log. All of this needs the records lock.
 */
#ifndef GCLIFE_DRAIN_H
#define GCLIFE_DRAIN_H

#include "log.h"

void drain_own_log(void);
void drain_all_logs(void);
/* Drains all logs, and the births that are due stop waiting for their types. */
void drain_due(struct deadline deadline);
/* The same with every birth due. */
void drain_everything(void);
/* As ledger_find(), for an object that may still be in a log. */
uintptr_t *drain_and_find(const void *object);
/* Makes this thread's log ready for another birth. Returns false without memory. */
bool drain_for_room(void);
/* Changes the tag of this thread's next births. Returns false without memory. */
bool drain_and_tag(const char *tag);
/* Call it as this thread ends. */
void drain_and_retire(void);
/* Records a birth without the log, for a signal handler that may have interrupted log_append(). */
void drain_one_birth(uintptr_t address, detail_t detail);
/*
 * Tells the recorder whether it may still take births. Call it when the logs have been closed, and
 * before the first birth that waits for a type is appended, since the recorder cannot give it one.
 */
void drain_tell_recorder(void);

#endif
