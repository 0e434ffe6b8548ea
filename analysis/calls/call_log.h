/* Traced calls one by one, with their arguments and results. */
#ifndef GCLIFE_CALL_LOG_H
#define GCLIFE_CALL_LOG_H

#include "calls.h"

/* The log keeps only the earliest `most` entries and exits. */
struct call_log *call_log_new(unsigned most, struct call_observer *observer);
void call_log_free(struct call_log *log);

/* These format the log. The caller frees the results with g_free(). */
char *call_log_text(struct call_log *log, struct model *model);
char *call_log_json(struct call_log *log, struct model *model);

#endif
