/* Traced calls one by one, with their arguments and results. */
#ifndef GCLIFE_CALL_LOG_H
#define GCLIFE_CALL_LOG_H

#include "calls.h"

/* It keeps the earliest so many entries and exits. */
struct call_log *call_log_new(unsigned most, struct call_observer *observer);
void call_log_free(struct call_log *log);

/* The views. Free the results with g_free(). */
char *call_log_text(struct call_log *log, struct model *model);
char *call_log_json(struct call_log *log, struct model *model);

#endif
