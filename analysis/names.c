#include "names.h"

#include "languages/languages.h"
#include "selection.h"
#include "site_locations.h"

enum { LONGEST_COMPARED = 256, SHORTEST_WITH_SLIP = 4, SHORTEST_WITH_TWO = 8 };

void location_append(GString *text, const struct location *location)
{
	g_string_append(text, location->function);
	if (location->file)
		g_string_append_printf(text, " (%s:%d)", basename(location->file), location->line);
}

#define HIDDEN "(hidden)"

static struct selection *selection_of(const struct site *site)
{
	return site->process->model->interests.selection;
}

/* Drops the outermost allocator and all within it, unless that leaves nothing, and what is hidden.
 */
static void prune(struct selection *selection, GArray *locations)
{
	unsigned first = 0, kept = 0;
	for (unsigned i = 0; selection && i < locations->len; i++) {
		if (!selection_matches_location(selection, SELECT_ALLOCATOR,
		                                &g_array_index(locations, struct location, i)))
			continue;
		selection->lacks_callers |= i + 1 == locations->len;
		first = MIN(i + 1, locations->len - 1);
	}
	for (unsigned i = first; i < locations->len; i++)
		if (!selection_matches_location(selection, SELECT_HIDE,
		                                &g_array_index(locations, struct location, i)))
			g_array_index(locations, struct location, kept++) =
			        g_array_index(locations, struct location, i);
	g_array_set_size(locations, kept);
}

GArray *names_stack(struct symbols *symbols, const struct site *site)
{
	GArray *locations = g_array_new(FALSE, FALSE, sizeof(struct location));
	site_locate_stack(symbols, site, site->stack, locations);
	prune(selection_of(site), locations);
	return locations;
}

/* The user's, or else the library's. Null if there are none. */
static const struct location *innermost_own(const GArray *locations)
{
	const struct location *best = NULL;
	FOR_EACH_LOCATION (location, locations)
		best = best && best->role <= location->role ? best : location;
	return best;
}

static const char *name_of(struct model *model, const struct location *location, bool as_site)
{
	g_autoptr(GString) name = g_string_new(NULL);
	if (as_site && location->file)
		g_string_printf(name, "%s:%d", location->file, location->line);
	else
		location_append(name, location);
	return model_text(model, name->str);
}

static bool is_place_selected(const struct site *site, enum selector selector)
{
	return selection_matches(selection_of(site), selector, site->function) ||
	       selection_matches(selection_of(site), selector, site->place);
}

static struct site_names names_from_code(struct symbols *symbols, const struct site *site)
{
	struct model *model = site->process->model;
	g_autoptr(GArray) locations = site_locations(symbols, site);
	const char *inner =
	        *site->place ? site->place
	                     : name_of(model, &g_array_index(locations, struct location, 0), true);
	prune(selection_of(site), locations);
	const struct location *own = innermost_own(locations);
	if (!own)
		return (struct site_names){model_text(model, HIDDEN), model_text(model, HIDDEN), "",
		                           inner};
	return (struct site_names){name_of(model, own, *site->place), name_of(model, own, true),
	                           own->function, inner};
}

static void work_out_type(struct symbols *symbols, struct site *site)
{
	g_autoptr(GArray) locations = site_locations(symbols, site);
	g_autofree char *type = languages_type(symbols, site, locations);
	site->type = type ? model_text(site->process->model, type) : site->noted_type;
}

static const struct site_names *names_of(struct symbols *symbols, const struct site *site)
{
	struct site_names *names = (struct site_names *)&site->names;
	struct selection *selection = selection_of(site);
	if (names->site)
		return names;
	if (!*site->place)
		work_out_type(symbols, (struct site *)site);
	const bool is_allocator = is_place_selected(site, SELECT_ALLOCATOR);
	if (!*site->place || (is_allocator && site->stack) || is_place_selected(site, SELECT_HIDE))
		*names = names_from_code(symbols, site);
	else
		*names = (struct site_names){site->place, site->place, site->function, site->place};
	if (is_allocator && !site->stack)
		selection->lacks_callers = true;
	if (*site->type && !selection_matches(selection, SELECT_HIDE, site->type))
		names->type = site->type;
	if (*site->inner)
		names->inner = site->inner;
	return names;
}

const char *names_type(struct symbols *symbols, const struct site *site)
{
	return names_of(symbols, site)->type;
}

const char *names_site(struct symbols *symbols, const struct site *site)
{
	return names_of(symbols, site)->site;
}

const char *names_function(struct symbols *symbols, const struct site *site)
{
	return names_of(symbols, site)->function;
}

const char *names_inner(struct symbols *symbols, const struct site *site)
{
	return names_of(symbols, site)->inner;
}

bool names_are_in_focus(struct site *site)
{
	struct selection *selection = selection_of(site);
	if (!selection->symbols)
		selection->symbols = symbols_new(site->process->model, selection->unmangle);
	const struct site_names *names = names_of(selection->symbols, site);
	const char *const texts[] = {site->type,           site->place, site->function, site->inner,
	                             site->inner_function, names->type, names->site};
	g_autoptr(GArray) locations = site_locations(selection->symbols, site);
	bool are = false;
	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		are |= selection_matches(selection, SELECT_FOCUS, texts[i]);
	FOR_EACH_LOCATION (location, locations)
		are |= selection_matches_location(selection, SELECT_FOCUS, location);
	return are;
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
