#include "wildcard.h"

/* As in any name, a keyword or the folders at the start may be left out. */
static GRegex *compile(const char *name)
{
	g_auto(GStrv) parts = g_strsplit(name, "*", 0);
	g_autoptr(GString) pattern = g_string_new("^(?:(?:struct|union|class|enum) |.*/)?");
	for (char **part = parts; *part; part++) {
		g_autofree char *escaped = g_regex_escape_string(*part, -1);
		g_string_append_printf(pattern, "%s%s", part == parts ? "" : ".*", escaped);
	}
	return g_regex_new(g_string_append(pattern, "\\z")->str, G_REGEX_DOTALL, 0, NULL);
}

static void add_row(struct wildcard *wildcard, const struct row *row)
{
	bool is_new = false;
	FOR_EACH (struct site, site, row->sites)
		if (g_hash_table_add(wildcard->sites, site)) {
			tally_add(&wildcard->sum, &site->figures->tally);
			is_new = true;
		}
	if (is_new)
		g_ptr_array_add(wildcard->rows, (void *)row);
}

struct wildcard *wildcard_match(struct report *report, const char *name)
{
	g_autoptr(GRegex) regex = strchr(name, '*') ? compile(name) : NULL;
	if (!regex)
		return NULL;
	struct wildcard *wildcard = g_new(struct wildcard, 1);
	*wildcard =
	        (struct wildcard){.sites = g_hash_table_new(NULL, NULL), .rows = g_ptr_array_new()};
	for (enum grouping grouping = BY_TYPE; grouping <= BY_SITE; grouping++) {
		const GPtrArray *rows = report_rows(report, grouping);
		FOR_EACH (const struct row, row, rows)
			if (g_regex_match(regex, row->name, 0, NULL) ||
			    g_regex_match(regex, row->plain_name, 0, NULL)) {
				add_row(wildcard, row);
				wildcard->matches_a_site |= grouping == BY_SITE;
			}
	}
	tally_round(&wildcard->sum);
	if (!wildcard->rows->len)
		g_clear_pointer(&wildcard, wildcard_free);
	return wildcard;
}

void wildcard_free(struct wildcard *wildcard)
{
	if (!wildcard)
		return;
	g_hash_table_unref(wildcard->sites);
	g_ptr_array_unref(wildcard->rows);
	g_free(wildcard);
}
