/*
 * Which breakpoints are set. Needs the records lock.
 *
 * A pattern that was set or cleared is kept as a rule, so that it also holds for a library that is
 * loaded later. Nothing is ever freed, so threads can follow a rule while it is being replaced.
 */
#ifndef GCLIFE_BREAKPOINT_H
#define GCLIFE_BREAKPOINT_H

#include "function.h"

enum action { ACTION_SET, ACTION_CLEAR, ACTION_PAUSE, ACTION_RESTART };
enum { MAX_RULES = 4096 };

struct rule {
	struct pattern pattern;
	const char *text;
	unsigned set;               /* kinds */
	uint64_t order[KIND_COUNT]; /* of its last setting or clearing; the latest holds */
	uint32_t matched;
};

extern HIDDEN struct rule **rules;
/* The kinds for functions that are known only by address: the analyser applies the patterns. */
extern HIDDEN _Atomic unsigned kinds_by_address;

/* The number of functions that matched, or an enum gclife_error. */
long breakpoint_change(enum action action, unsigned kinds, const char *text);
/* The same for a pattern in the environment, whose tracer need not exist yet. */
void breakpoint_preset(unsigned kind, const char *text);
/* Null, with the error, if the text is no pattern. It lasts until the next call. */
const struct pattern *breakpoint_find(const char *text, long *error);
/* Writes the rules that are set, once in each epoch of the output, which must be open. */
void breakpoint_describe(void);

void breakpoint_load(const struct gclife_unit *unit);
void breakpoint_unload(const struct gclife_unit *unit);

#endif
