/* A constant regular expression that is compiled when it is first used, by any thread. */
#ifndef GCLIFE_LAZY_REGEX_H
#define GCLIFE_LAZY_REGEX_H

#include <glib.h>
#include <stdbool.h>

struct lazy_regex {
	const char *pattern; /* null matches nothing */
	GRegex *compiled;
};

#define LAZY_REGEX(text)                                                                           \
	{                                                                                          \
		.pattern = (text)                                                                  \
	}

/* A null text does not match. If `match` is not null, the caller frees what it receives. */
static inline bool lazy_regex_match(struct lazy_regex *regex, const char *text, GMatchInfo **match)
{
	if (!regex->pattern || !text)
		return false;
	if (g_once_init_enter(&regex->compiled))
		g_once_init_leave(&regex->compiled,
		                  g_regex_new(regex->pattern, G_REGEX_RAW, 0, NULL));
	return g_regex_match(regex->compiled, text, 0, match);
}

#endif
