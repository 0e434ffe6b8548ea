#include "site_types.h"

#include "languages/languages.h"
#include "model/places.h"
#include "site_locations.h"

/* Looks for a constructor among the sites whose objects have the same header and size. */
static char *type_by_id(struct symbols *symbols, const struct language *language,
                        const struct site *site)
{
	char *type = NULL;
	FOR_EACH (const struct site, other, site->process->sites) {
		if (type || other->description->header.word != site->description->header.word ||
		    other->usual_size != site->usual_size)
			continue;
		g_autoptr(GArray) locations = site_locations(symbols, other);
		type = language->constructed_type(locations);
	}
	return type;
}

static const char *header_symbol(struct symbols *symbols, const struct site *site)
{
	if (!site->description->header.word || *site->description->header.class_name ||
	    *site->description->noted_type)
		return NULL;
	return symbols_name_at(symbols,
	                       process_frame(site->process, site->description->header.word));
}

void site_find_type(struct symbols *symbols, struct site *site)
{
	g_autoptr(GArray) locations = site_locations(symbols, site);
	const char *symbol = header_symbol(symbols, site);
	g_autofree char *type = NULL;
	FOR_EACH_LANGUAGE (language) {
		struct site_clues clues = {site, locations, symbol, false};
		if (!type && language->site_type)
			type = language->site_type(&clues);
		if (clues.has_type_id)
			type = type_by_id(symbols, language, site);
	}
	if (!type && !*site->description->noted_type && site_has_places(site))
		type = g_strdup(language_of_site(site)->buffer_type);
	site->type = type ? model_text(site->process->model, type) : site->description->noted_type;
}

bool type_is_private(const char *type)
{
	return strstr(type, "(anonymous namespace)::") || strstr(type, "{anonymous}::");
}
