#include "lookup.h"

#include "names.h"
#include "text/short_names.h"

enum { LONGEST_COMPARED = 256, SHORTEST_WITH_SLIP = 4, SHORTEST_WITH_TWO = 8 };

GPtrArray *names_all(const struct model *model, struct symbols *symbols)
{
	GPtrArray *names = g_ptr_array_new();
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	for (int by_site = 0; by_site < 2; by_site++)
		FOR_EACH (struct process, process, model->processes)
			FOR_EACH (struct site, site, process->sites) {
				const char *name =
				        site->figures->tally.born > 0
				                ? (by_site ? names_site : names_type)(symbols, site)
				                : NULL;
				if (name && g_hash_table_add(seen, (void *)name))
					g_ptr_array_add(names, (void *)name);
			}
	return names;
}

bool name_stands_for(const struct model *model, const char *name, const char *shown)
{
	return name == shown || name == homonyms_plain(model, shown);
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

/* Returns the name of which `given` is a short form, or null if none or several fit. */
static const char *only_short_form(const struct model *model, const GPtrArray *names,
                                   const char *given, bool is_plain,
                                   bool (*is_form_of)(const char *given, const char *name))
{
	const char *found = NULL;
	FOR_EACH (const char, shown, names) {
		const char *name = is_plain ? homonyms_plain(model, shown) : shown;
		if (!is_form_of(given, name))
			continue;
		if (found && found != name)
			return NULL;
		found = name;
	}
	return found;
}

/*
 * Accepts a prefix that this trace does not need, such as one copied from another trace's report.
 */
static const char *only_fitting_home(const struct model *model, const char *given)
{
	struct homonym *found = NULL;
	FOR_EACH (const struct process, process, model->processes)
		FOR_EACH (const struct site, site, process->sites) {
			struct homonym *both[] = {site->names->type_homonym,
			                          site->names->site_homonym};
			for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
				if (!both[i] || both[i] == found || !homonym_fits(both[i], given))
					continue;
				if (found)
					return NULL;
				found = both[i];
			}
		}
	return found ? homonym_name(found) : NULL;
}

const char *names_resolve(const struct model *model, const GPtrArray *names, const char *given)
{
	FOR_EACH (const char, shown, names) {
		if (strcmp(shown, given) == 0)
			return shown;
		if (strcmp(homonyms_plain(model, shown), given) == 0)
			return homonyms_plain(model, shown);
	}
	const char *found = only_short_form(model, names, given, true, is_short_for);
	found = found ? found : only_short_form(model, names, given, false, is_short_for);
	found = found ? found : only_short_form(model, names, given, true, name_is_shown_as);
	found = found ? found : only_short_form(model, names, given, false, name_is_shown_as);
	return found ? found : only_fitting_home(model, given);
}

/*
 * Returns whether the texts differ by at most `slips` added, dropped, changed or swapped letters.
 */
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

/* Normalises a name: one letter case, and no keyword, spaces or folders. */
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
	/* `given` may be a name in the trace with a wrong prefix. */
	if (strlen(given) > strlen(name) && g_str_has_suffix(given, name) &&
	    given[strlen(given) - strlen(name) - 1] == ':')
		return true;
	g_autofree char *a = essence(given), *b = essence(name);
	const size_t length = strlen(a);
	g_autofree char *escaped = g_regex_escape_string(a, -1),
	                *as_word = g_strdup_printf("(?<![[:alnum:]_])%s(?![[:alnum:]_])", escaped);
	g_autofree char *spaced = g_utf8_casefold(name, -1);
	return is_within_slips(a, b,
	                       (length >= SHORTEST_WITH_SLIP) + (length >= SHORTEST_WITH_TWO)) ||
	       are_in_one_file(a, b) || g_regex_match_simple(as_word, spaced, G_REGEX_RAW, 0);
}
