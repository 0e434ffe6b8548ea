#include "rule.h"

struct rule **rules;
static uint32_t rule_count;

uint32_t rules_count(void)
{
	return rule_count;
}

uint32_t rule_for(const char *text, const struct pattern *pattern)
{
	for (uint32_t number = 0; number < rule_count; number++)
		if (strcmp(rules[number]->text, text) == 0)
			return number;
	if (rule_count == MAX_RULES ||
	    (!rules && !(rules = memory_keep(MAX_RULES * sizeof(void *)))))
		return MAX_RULES;
	struct rule *rule = memory_keep(sizeof *rule);
	if (!rule || !(rule->text = memory_keep_text(text)))
		return MAX_RULES;
	rule->pattern = *pattern;
	rules[rule_count] = rule;
	return rule_count++;
}
