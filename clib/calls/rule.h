/*
 * A pattern that was set or cleared is kept as a rule, so that it also applies to a library that is
 * loaded later. Rules are never freed, so a thread can go on reading one that is being replaced.
 */
#ifndef GCLIFE_RULE_H
#define GCLIFE_RULE_H

#include "function.h"

enum { MAX_RULES = 4096 };

struct rule {
	struct pattern pattern;
	const char *text;
	unsigned set; /* the kinds of breakpoint that the rule sets */
	/*
	 * When each kind was last set or cleared. Of the rules that match a function, the latest
	 * wins.
	 */
	uint64_t order[KIND_COUNT];
	uint32_t matched;
};

extern HIDDEN struct rule **rules;

/*
 * These need the records lock. rule_for() finds or adds the rule for `text` and returns its number,
 * or MAX_RULES if there is no room.
 */
uint32_t rules_count(void);
uint32_t rule_for(const char *text, const struct pattern *pattern);

#endif
