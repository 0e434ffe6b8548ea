#include "names.h"

enum { LONGEST_COMPARED = 256, SHORTEST_WITH_SLIP = 4, SHORTEST_WITH_TWO = 8 };

void location_append(GString *text, const struct location *location)
{
	g_string_append(text, location->function);
	if (location->file)
		g_string_append_printf(text, " (%s:%d)", basename(location->file), location->line);
}

/* For code that was not instrumented. */
static struct location caller_of(struct symbols *symbols, const struct site *site)
{
	g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(struct location));
	symbols_locate(symbols, site->caller, site->host, frames);
	return g_array_index(frames, struct location, 0);
}

static const char *caller_name(struct symbols *symbols, const struct site *site, bool as_site)
{
	const struct location caller = caller_of(symbols, site);
	g_autoptr(GString) name = g_string_new(NULL);
	if (as_site && caller.file)
		g_string_printf(name, "%s:%d", caller.file, caller.line);
	else
		location_append(name, &caller);
	return model_text(site->process->model, name->str);
}

const char *names_type(struct symbols *symbols, const struct site *site)
{
	return *site->type    ? site->type
	       : *site->place ? site->place
	                      : caller_name(symbols, site, false);
}

const char *names_site(struct symbols *symbols, const struct site *site)
{
	return *site->place ? site->place : caller_name(symbols, site, true);
}

const char *names_function(struct symbols *symbols, const struct site *site)
{
	return *site->place ? site->function : caller_of(symbols, site).function;
}

GPtrArray *names_all(const struct model *model, struct symbols *symbols)
{
	GPtrArray *names = g_ptr_array_new();
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	for (int by_site = 0; by_site < 2; by_site++)
		FOR_EACH (struct process, process, model->processes)
			FOR_EACH (struct site, site, process->sites) {
				const char *name =
				        site->tally.born > 0
				                ? (by_site ? names_site : names_type)(symbols, site)
				                : NULL;
				if (name && g_hash_table_add(seen, (void *)name))
					g_ptr_array_add(names, (void *)name);
			}
	return names;
}

static const char *without_keyword(const char *name)
{
	static const char *const keywords[] = {"struct ", "union ", "class ", "enum "};
	for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++)
		if (g_str_has_prefix(name, keywords[i]))
			return name + strlen(keywords[i]);
	return name;
}

static bool is_short_for(const char *given, const char *name)
{
	return strcmp(given, without_keyword(name)) == 0 ||
	       (strlen(name) > strlen(given) && g_str_has_suffix(name, given) &&
	        strchr(given, ':') && name[strlen(name) - strlen(given) - 1] == '/');
}

const char *names_resolve(const GPtrArray *names, const char *given)
{
	const char *found = NULL;
	unsigned fitting = 0;
	FOR_EACH (const char, name, names) {
		if (strcmp(name, given) == 0)
			return name;
		if (is_short_for(given, name) && !fitting++)
			found = name;
	}
	return fitting == 1 ? found : NULL;
}

/* Whether so many letters, added, dropped, changed or swapped, make one text of the other. */
static bool is_within_slips(const char *a, const char *b, int slips) /* NOLINT(misc-no-recursion) */
{
	for (; *a && *a == *b; a++)
		b++;
	if (!slips-- || (!*a && !*b))
		return !*a && !*b;
	return (*a && is_within_slips(a + 1, b, slips)) ||
	       (*b && is_within_slips(a, b + 1, slips)) ||
	       (*a && *b && is_within_slips(a + 1, b + 1, slips)) ||
	       (*a && *b && a[1] == *b && b[1] == *a && is_within_slips(a + 2, b + 2, slips));
}

/* In one case, and without a keyword, spaces, or the folders of a file. */
static char *essence(const char *name)
{
	const char *slash = strrchr(name, '/');
	g_autofree char *start = g_utf8_make_valid(slash ? slash + 1 : without_keyword(name), -1),
	                *folded = g_utf8_casefold(start, -1);
	GString *text = g_string_new(folded);
	g_string_replace(text, " ", "", 0);
	return g_string_free(g_string_truncate(text, LONGEST_COMPARED), FALSE);
}

/* A site keeps its file when its line moves. */
static bool are_in_one_file(const char *a, const char *b)
{
	const char *colon = strrchr(a, ':');
	return colon && g_ascii_isdigit(colon[1]) && strncmp(a, b, (size_t)(colon + 1 - a)) == 0;
}

bool names_are_alike(const char *given, const char *name)
{
	g_autofree char *a = essence(given), *b = essence(name);
	const size_t length = strlen(a);
	g_autofree char *escaped = g_regex_escape_string(a, -1),
	                *as_word = g_strdup_printf("(?<![[:alnum:]_])%s(?![[:alnum:]_])", escaped);
	g_autofree char *spaced = g_utf8_casefold(name, -1);
	return is_within_slips(a, b,
	                       (length >= SHORTEST_WITH_SLIP) + (length >= SHORTEST_WITH_TWO)) ||
	       are_in_one_file(a, b) || g_regex_match_simple(as_word, spaced, G_REGEX_RAW, 0);
}
