#include "cxx_names.h"

#include <glib.h>
#include <string.h>

/* Returns the offset of the first of `ends` that is outside all brackets, or that of the end. */
static size_t span_to(const char *text, const char *ends)
{
	size_t at = 0;
	for (int depth = 0; text[at] && (depth > 0 || !strchr(ends, text[at])); at++)
		depth += !!strchr("<(", text[at]) - !!strchr(">)", text[at]);
	return at;
}

static void put_const_last(GString *name)
{
	static const char before[] = "const ", after[] = " const";
	for (size_t at = 0; at < name->len; at++) {
		if (!g_str_has_prefix(name->str + at, before) ||
		    (at && !strchr("<(", name->str[at - 1]) &&
		     (at < 2 || name->str[at - 2] != ',')))
			continue;
		g_string_erase(name, (gssize)at, (gssize)strlen(before));
		size_t end = at + span_to(name->str + at, ",>)*&[");
		if (end > at && name->str[end - 1] == ' ')
			g_string_erase(name, (gssize)--end, 1);
		g_string_insert(name, (gssize)end, after);
	}
}

char *cxx_spelling(const char *name)
{
	static const char *const words[][2] = {{"long long unsigned int", "unsigned long long"},
	                                       {"long unsigned int", "unsigned long"},
	                                       {"short unsigned int", "unsigned short"},
	                                       {"long int", "long"},
	                                       {"short int", "short"},
	                                       {" *", "*"},
	                                       {" &", "&"},
	                                       {"*const", "* const"}};
	GString *spelt = g_string_new(name);
	for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
		g_string_replace(spelt, words[i][0], words[i][1], 0);
	put_const_last(spelt);
	return g_string_free(spelt, FALSE);
}

char *cxx_argument(const char *name, unsigned index)
{
	const char *at = strchr(name, '<');
	if (!at || strcmp(at + 1 + span_to(at + 1, ">"), ">") != 0)
		return NULL;
	for (; index && *at != '>'; index--)
		at += 1 + span_to(at + 1, ",>");
	return *at == '>' ? NULL : g_strstrip(g_strndup(at + 1, span_to(at + 1, ",>")));
}
