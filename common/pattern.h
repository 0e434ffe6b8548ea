/*
 * Which functions a breakpoint is for, and what it does there. gclife-calls(1) has the syntax:
 *
 *     module:function/arity [if CONDITION] [with arguments,return,caller] [to TRACER]
 *
 * The runtime shares this with the tools, so it allocates nothing.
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

struct term {
	char parameter[PATTERN_NAME_MAX + 1];
	unsigned accepts; /* of the bits for less, equal and greater */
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

/* By the position of their bits in enum gclife_kind, and then null. */
extern const char *const kind_names[KIND_COUNT + 1];

/* Null, or what is wrong with the text. */
const char *pattern_parse(struct pattern *pattern, const char *text);
/* A function that lacks an argument which the condition names does not match. */
bool pattern_matches(const struct pattern *pattern, const struct gclife_function *function);
/* Which argument each term reads in a function that matches, in four bits each. */
uint32_t pattern_places(const struct pattern *pattern, const struct gclife_function *function);
bool pattern_holds(const struct pattern *pattern, uint32_t places,
                   const struct gclife_value *arguments);

#endif
