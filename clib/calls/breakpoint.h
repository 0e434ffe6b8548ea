/* Which breakpoints are set. Needs the records lock. */
#ifndef GCLIFE_BREAKPOINT_H
#define GCLIFE_BREAKPOINT_H

#include "rule.h"

enum action { ACTION_SET, ACTION_CLEAR, ACTION_PAUSE, ACTION_RESTART };
/* The kinds for functions that are known only by address: the analyser applies the patterns. */
extern HIDDEN _Atomic unsigned kinds_by_address;

/* The number of functions that matched, or an enum gclife_error. */
long breakpoint_change(enum action action, unsigned kinds, const char *text);
/* The same for a pattern in the environment, whose tracer need not exist yet. */
void breakpoint_preset(unsigned kind, const char *text);
/* Null, with the error, if the text is no pattern. It lasts until the next call. */
const struct pattern *breakpoint_find(const char *text, long *error);

void breakpoint_load(const struct gclife_unit *unit);
void breakpoint_unload(const struct gclife_unit *unit);

#endif
