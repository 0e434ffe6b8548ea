/*
 * A pattern says which functions a breakpoint applies to, and what it does there. gclife-calls(1)
 * describes the syntax:
 *
 *     module:function/arity [if CONDITION] [with arguments,return,caller] [to TRACER]
 *
 * The runtime uses this code too, so it allocates nothing.
 */
#ifndef GCLIFE_PATTERN_H
#define GCLIFE_PATTERN_H

#include "gclife-trace.h"

#include <stdbool.h>

enum {
	PATTERN_MAX = 1000, /* bytes */
	PATTERN_NAME_MAX = 63,
	PATTERN_TERMS = 8,
	PATTERN_ARGUMENTS = 8,
	KIND_COUNT = 5,
};

enum extra { WITH_ARGUMENTS = 1, WITH_RETURN = 2, WITH_CALLER = 4 };

/* One comparison in a condition, such as `n > 3`. */
struct term {
	char parameter[PATTERN_NAME_MAX + 1];
	unsigned accepts; /* a bit for each outcome that satisfies it: less, equal, greater */
	bool follows_or;
	long double number;
};

struct pattern {
	char module[2 * PATTERN_MAX + 1], function[2 * PATTERN_MAX + 1]; /* for fnmatch */
	int arity;                                                       /* -1 for any */
	unsigned extras;
	char tracer[PATTERN_NAME_MAX + 1];
	unsigned term_count;
	struct term terms[PATTERN_TERMS];
};

/* The names of the kinds, in the order of their bits in enum gclife_kind. A null ends the list. */
extern const char *const kind_names[KIND_COUNT + 1];

/* Returns null on success, or else a phrase that says what is wrong with the text. */
const char *pattern_parse(struct pattern *pattern, const char *text);
/* A function does not match if it lacks an argument that the condition names. */
bool pattern_matches(const struct pattern *pattern, const struct gclife_function *function);
/* For a matching function, returns the index of each term's argument, in four bits per term. */
uint32_t pattern_places(const struct pattern *pattern, const struct gclife_function *function);
/* Evaluates the condition for one call. `places` comes from pattern_places(). */
bool pattern_holds(const struct pattern *pattern, uint32_t places,
                   const struct gclife_value *arguments);

#endif
