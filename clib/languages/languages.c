#include "languages.h"

#include "base/exports.h"
#include "libgc/libgc.h"
#include "trace/modules.h"
#include "trace/output.h"

#include <limits.h>
#include <stdio.h>

extern const struct language language_guile, language_ecl, language_nix, language_crystal,
        language_cxx;

/* The first that claims a module has it. */
static const struct language *const languages[] = {&language_guile, &language_ecl, &language_nix,
                                                   &language_crystal, &language_cxx};
enum { LANGUAGES = sizeof languages / sizeof(void *) };

static bool has_labels[LANGUAGES];
static const struct language *generator;

static void stand_down(const struct language *language, const struct module *module)
{
	static char text[PATH_MAX];
	(void)snprintf(text, sizeof text,
	               "%s is of a release of %s whose objects gclife cannot read, so their sites "
	               "name them.",
	               module->path, language->name);
	output_write(&RECORD(note, .text = text));
}

static const struct language *language_of(const struct module *module, const struct link_map *map)
{
	size_t i = 0;
	while (i < LANGUAGES && !languages[i]->is_in(map))
		i++;
	if (i == LANGUAGES)
		return NULL;
	if (languages[i]->is_known && !languages[i]->is_known(map)) {
		stand_down(languages[i], module);
		return NULL;
	}
	has_labels[i] = languages[i]->label;
	if (languages[i]->generates_code)
		generator = languages[i];
	return languages[i];
}

struct typer languages_find_typer(const void *caller)
{
	struct dl_find_object found;
	struct module *module = settings.has_no_types ? NULL : module_of(caller);
	if (!module || !module_find(caller, &found))
		return (struct typer){generator, 0};
	if (!module->was_examined)
		module->language = language_of(module, found.dlfo_link_map);
	module->was_examined = true;
	if (!module->language || !module->language->form_of)
		return (struct typer){module->language, 0};
	const char *function = exports_function_at(found.dlfo_link_map, (const char *)caller - 1);
	return (struct typer){module->language,
	                      module->language->form_of(function ? function : "")};
}

bool languages_have_labels(void)
{
	return memchr(has_labels, true, sizeof has_labels);
}

void languages_label(const void *object, labeler *put)
{
	size_t size = 0;
	if (libgc.GC_get_kind_and_size(object, &size) != GC_I_NORMAL)
		return;
	for (size_t i = 0; i < LANGUAGES; i++)
		if (has_labels[i])
			languages[i]->label(object, size, put);
}
