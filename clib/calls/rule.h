/*
 * A pattern that was set or cleared is kept as a rule, so that it also holds for a library that is
 * loaded later. Nothing is ever freed, so threads can follow a rule while it is being replaced.
 */
#ifndef GCLIFE_RULE_H
#define GCLIFE_RULE_H

#include "function.h"

enum { MAX_RULES = 4096 };

struct rule {
	struct pattern pattern;
	const char *text;
	unsigned set;               /* kinds */
	uint64_t order[KIND_COUNT]; /* of its last setting or clearing; the latest holds */
	uint32_t matched;
};

extern HIDDEN struct rule **rules;

/* These need the records lock. The second gives its number, or MAX_RULES. */
uint32_t rules_count(void);
uint32_t rule_for(const char *text, const struct pattern *pattern);

#endif
