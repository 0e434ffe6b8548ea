#include "names.h"

#include "model/places.h"
#include "namings.h"
#include "site_locations.h"
#include "symbols/binaries.h"
#include "symbols/roles.h"
#include "twins.h"

GArray *names_stack(struct symbols *symbols, const struct site *site, enum frame_naming naming)
{
	GArray *frames = frames_of_stack(symbols, site, naming);
	namings_prune(site, frames);
	return frames;
}

static struct homonym *enter(struct model *model, const struct naming *naming)
{
	return naming->has_home ? homonyms_enter(model, naming->name, &naming->home) : NULL;
}

static void name_site(struct symbols *symbols, struct site *site)
{
	struct model *model = site->process->model;
	struct twins alone = {0}, *twins = twins_of(symbols, site);
	twins = twins ? twins : &alone;
	if (!twins->names) {
		const struct namings found = namings_of(symbols, site);
		const struct site_names names = {
		        found.type.name.text,         found.site.name.text,
		        found.function.name.text,     found.inner,
		        enter(model, &found.type),    enter(model, &found.site),
		        enter(model, &found.function)};
		twins->names = arena_copy(&site->process->arena, &names, sizeof names);
		twins->type = site->type;
	}
	site->type = twins->type;
	site->names = twins->names;
}

/* Names all the sites that have no names yet, since any of them may collide with the wanted one. */
const struct site_names *names_of_site(struct symbols *symbols, const struct site *wanted)
{
	if (G_LIKELY(wanted->names->site))
		return wanted->names;
	FOR_EACH (struct process, process, wanted->process->model->processes)
		FOR_EACH (struct site, site, process->sites)
			if (!site->names->site)
				name_site(symbols, site);
	return wanted->names;
}

const char *names_type(struct symbols *symbols, const struct site *site)
{
	const struct site_names *names = names_of_site(symbols, site);
	return names->type_homonym ? homonym_name(names->type_homonym) : names->type;
}

const void *names_type_identity(struct symbols *symbols, const struct site *site)
{
	const struct site_names *names = names_of_site(symbols, site);
	return names->type_homonym ? (const void *)names->type_homonym : names->type;
}

bool names_show_type(struct symbols *symbols, const struct site *site)
{
	return names_of_site(symbols, site)->type == site->type;
}

const char *names_site(struct symbols *symbols, const struct site *site)
{
	const struct site_names *names = names_of_site(symbols, site);
	return names->site_homonym ? homonym_name(names->site_homonym) : names->site;
}

const char *names_function(struct symbols *symbols, const struct site *site)
{
	return names_of_site(symbols, site)->function;
}

const char *names_distinct_function(struct symbols *symbols, const struct site *site)
{
	const struct site_names *names = names_of_site(symbols, site);
	return names->function_homonym ? homonym_name(names->function_homonym) : names->function;
}

const char *names_inner(struct symbols *symbols, const struct site *site)
{
	return names_of_site(symbols, site)->inner;
}

bool names_is_own(struct symbols *symbols, const struct site *site)
{
	if (*site->description->place) {
		const char *colon = strrchr(site->description->place, ':');
		g_autofree char *file =
		        colon ? g_strndup(site->description->place,
		                          (size_t)(colon - site->description->place))
		              : NULL;
		return roles_is_own_file(site->process->model, file);
	}
	g_autoptr(GArray) locations = site_locations(symbols, site);
	FOR_EACH_ITEM (const struct location, location, locations)
		if (location->is_interpreted && location->role == ROLE_OWN)
			return true;
	if (site_has_places(site))
		return false;
	FOR_EACH_ITEM (const struct location, location, locations)
		if (location->role == ROLE_OWN)
			return roles_is_own_file(site->process->model, location->file);
	return false;
}

/* Returns the module in which a site's name is an address, or null if the site has a real name. */
static const struct module *nameless_module(struct symbols *symbols, const struct site *site)
{
	const char *function = names_function(symbols, site);
	if (!strstr(function, "+0x"))
		return NULL;
	FOR_EACH (const struct module, module, site->process->modules)
		if (symbols_is_address_in(function, module))
			return module;
	return NULL;
}

void names_note_addresses(struct model *model, struct symbols *symbols, bool by_type)
{
	enum { OBJECTS_PER_NAMELESS = 10 };
	g_autoptr(GPtrArray) modules = g_ptr_array_new();
	double all = 0, nameless = 0;
	FOR_EACH (const struct process, process, model->processes)
		FOR_EACH (const struct site, site, process->sites) {
			all += site->figures->tally.born;
			const struct module *module =
			        site->figures->tally.born > 0 &&
			                        !(by_type && names_show_type(symbols, site))
			                ? nameless_module(symbols, site)
			                : NULL;
			nameless += module ? site->figures->tally.born : 0;
			if (module && !g_ptr_array_find(modules, module, NULL))
				g_ptr_array_add(modules, (void *)module);
		}
	FOR_EACH (const struct module, module, modules)
		if (nameless * OBJECTS_PER_NAMELESS >= all)
			binary_note_lack(binary_of(model, module));
}
