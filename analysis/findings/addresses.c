#include "addresses.h"

#include "names/frames.h"

GArray *addresses_locate(struct finder *finder, const GArray *frames)
{
	GArray *locations = g_array_new(FALSE, FALSE, sizeof(struct location));
	struct frame callee = {0};
	FOR_EACH_ITEM (const struct frame, frame, frames) {
		symbols_locate_call(finder->report->symbols, *frame, callee, "", locations);
		callee = *frame;
	}
	return locations;
}

const struct location *addresses_own(const GArray *locations)
{
	const struct location *nameless = NULL;
	FOR_EACH_ITEM (const struct location, location, locations) {
		if (location->role == ROLE_OWN)
			return location;
		nameless = !nameless && location->role == ROLE_NAMELESS ? location : nameless;
	}
	return nameless;
}

const char *addresses_label(const struct process *process, const struct location *location)
{
	return location_name(process->model, location, false).text;
}

const char *addresses_call(struct finder *finder, const struct process *process,
                           const GArray *frames)
{
	g_autoptr(GArray) locations = addresses_locate(finder, frames);
	const struct location *own = addresses_own(locations);
	return locations->len ? addresses_label(process, own ? own : (const void *)locations->data)
	                      : NULL;
}

const char *addresses_variable(struct sources *sources, const struct process *process,
                               const struct module *module, const struct variable *variable)
{
	struct homonym *homonym = sources_variable_homonym(sources, process, module, variable);
	return model_text(process->model, homonym ? homonym_name(homonym)
	                                          : sources_variable_name(sources, variable));
}

const char *addresses_static_data(const struct process *process, const struct module *module)
{
	g_autofree char *text = g_strconcat("the static data of ", basename(module->path), NULL);
	return model_text(process->model, text);
}
