/*
 * Sets and clears breakpoints on the functions that match a pattern. Every function here needs the
 * records lock.
 */
#ifndef GCLIFE_BREAKPOINT_H
#define GCLIFE_BREAKPOINT_H

#include "rule.h"

enum action { ACTION_SET, ACTION_CLEAR, ACTION_PAUSE, ACTION_RESTART };
/*
 * The kinds of breakpoint that apply to all functions built with -finstrument-functions. The
 * runtime knows those only by address, so the analysis applies the patterns later.
 */
extern HIDDEN _Atomic unsigned kinds_by_address;

/* Returns the number of functions that matched the pattern in `text`, or an enum gclife_error. */
long breakpoint_change(enum action action, unsigned kinds, const char *text);
/* Sets a breakpoint from the environment. A tracer that the pattern names need not exist yet. */
void breakpoint_preset(unsigned kind, const char *text);
/*
 * Parses a pattern, and creates a struct function for each function that matches. The result is
 * valid until the next call. On failure it returns null and stores an enum gclife_error.
 */
const struct pattern *breakpoint_find(const char *text, long *error);

/* These add and remove the table of one compiled file. The existing rules apply to a new table. */
void breakpoint_load(const struct gclife_unit *unit);
void breakpoint_unload(const struct gclife_unit *unit);

#endif
