#include "pragmas.h"

#define PRAGMA                                                                                     \
	"^[ \\t]*#[ \\t]*pragma[ \\t]+(?![ \\t]|once|message|mark|region|endregion|"               \
	"(?:GCC|clang)[ \\t]+(?:diagnostic|system_header|poison|warning)|"                         \
	"GCC[ \\t]+visibility[ \\t]+(?:pop|push[ \\t]*\\((?:default|hidden)\\)))(.*)"
#define DEFINITION "^#(?:define|undef) ([\\w$\\x80-\\xff]+)(.*)"
#define NAME "[A-Za-z_$\\x80-\\xff][\\w$\\x80-\\xff]*"

static const GRegexCompileFlags by_line = G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_NEWLINE_LF;

bool pragmas_affect_code(const char *text)
{
	return strstr(text, "pragma") && g_regex_match_simple(PRAGMA, text, by_line, 0);
}

/* Appends the numbered group of each match to `texts`. */
static void add_matches(GPtrArray *texts, GRegex *pattern, const char *text, int group)
{
	g_autoptr(GMatchInfo) match = NULL;
	for (g_regex_match(pattern, text, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL))
		g_ptr_array_add(texts, g_match_info_fetch(match, group));
}

/* Maps each macro's name to all of its definitions, joined in one text. */
static GHashTable *read_definitions(GRegex *definition, const char *text)
{
	GHashTable *bodies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	g_autoptr(GMatchInfo) match = NULL;
	for (g_regex_match(definition, text, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		char *name = g_match_info_fetch(match, 1);
		g_autofree char *body = g_match_info_fetch(match, 2);
		g_hash_table_insert(bodies, name,
		                    g_strjoin(" ", body, g_hash_table_lookup(bodies, name), NULL));
	}
	return bodies;
}

/* Removes from `bodies` every macro that a pragma uses, directly or through other macros. */
static void remove_used(GHashTable *bodies, const char *text)
{
	g_autoptr(GRegex) pragma = g_regex_new(PRAGMA, by_line, 0, NULL),
	                  name = g_regex_new(NAME, G_REGEX_RAW, 0, NULL);
	g_autoptr(GPtrArray) pragmas = g_ptr_array_new_with_free_func(g_free),
	                     names = g_ptr_array_new_with_free_func(g_free);
	add_matches(pragmas, pragma, text, 1);
	for (unsigned i = 0; i < pragmas->len; i++)
		add_matches(names, name, pragmas->pdata[i], 0);
	for (unsigned i = 0; i < names->len; i++) {
		const char *body = g_hash_table_lookup(bodies, names->pdata[i]);
		if (body)
			add_matches(names, name, body, 0);
		g_hash_table_remove(bodies, names->pdata[i]);
	}
}

static gboolean drop_if_unused(const GMatchInfo *match, GString *result, void *unused)
{
	g_autofree char *line = g_match_info_fetch(match, 0), *name = g_match_info_fetch(match, 1);
	if (!g_hash_table_contains(unused, name))
		g_string_append(result, line);
	return FALSE;
}

GString *pragmas_keep_macros(const char *text)
{
	g_autoptr(GRegex) definition = g_regex_new(DEFINITION, by_line, 0, NULL);
	g_autoptr(GHashTable) unused = read_definitions(definition, text);
	remove_used(unused, text);
	g_autofree char *kept =
	        g_regex_replace_eval(definition, text, -1, 0, 0, drop_if_unused, unused, NULL);
	return g_string_new(kept);
}
