/* C++: a container's storage by its allocator's argument, and an object by its vtable. */
#include "languages.h"
#include "symbols/demangle.h"

static char *storage_type(const char *function)
{
	g_autoptr(GRegex) pattern = g_regex_new("^(?:\\w+::)?(?:gc_allocator(?:_ignore_off_page)?|"
	                                        "traceable_allocator)<(.*?) ?>::allocate\\(",
	                                        G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	if (!g_regex_match(pattern, function, 0, &match))
		return NULL;
	g_autofree char *element = g_match_info_fetch(match, 1);
	const bool is_node = g_regex_match_simple(
	        "^std::(\\w+::)*_\\w+(node|_ptr_inplace|_emplace)<", element, G_REGEX_RAW, 0);
	return g_strconcat(element, is_node ? "" : "[]", NULL);
}

static char *class_of(struct symbols *symbols, const struct site *site)
{
	const char *name = site->header.class_name;
	g_autofree char *symbol =
	        *name ? g_strconcat("_ZTV", name + (*name == '*'), NULL)
	              : g_strdup(symbols_name_at(symbols,
	                                         process_frame(site->process, site->header.word)));
	g_autofree char *vtable =
	        symbol && g_str_has_prefix(symbol, "_ZTV") ? demangle(symbol) : NULL;
	return vtable ? g_strdup(vtable + strlen("vtable for ")) : NULL;
}

char *cxx_type(struct symbols *symbols, const struct site *site, const GArray *locations)
{
	if (*site->noted_type)
		return NULL;
	FOR_EACH_LOCATION (location, locations) {
		char *type = strstr(location->function, ">::allocate(")
		                     ? storage_type(location->function)
		                     : NULL;
		if (type)
			return type;
		if (location->role == ROLE_OWN)
			break;
	}
	return site->header.word ? class_of(symbols, site) : NULL;
}
