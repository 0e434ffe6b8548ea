#include "languages.h"

#include "base/settings.h"
#include "libgc/libgc.h"
#include "libgc/own_process.h"
#include "trace/modules.h"
#include "trace/output.h"

#include <limits.h>
#include <stdio.h>

/* One reader for each language that has been found, in the order in which they were found. */
static struct reader readers[MOST_LANGUAGES + 1];
static bool has_labels[MOST_LANGUAGES];
/* The language to which code outside all modules belongs. */
static struct typer generator;

static struct reader *reader_for(const struct language *language)
{
	struct reader *reader = readers;
	while (reader->language && reader->language != language)
		reader++;
	reader->target = &own_process;
	reader->language = language;
	return reader;
}

static void note_unknown_release(const struct language *language, const struct module *module)
{
	static char text[PATH_MAX];
	(void)snprintf(text, sizeof text,
	               "%s is of a release of %s whose objects gclife cannot read, so they are "
	               "listed by allocation site, without types.",
	               module->path, language->name);
	output_write(&RECORD(note, .text = text));
}

static const struct language *examine(const struct module *module,
                                      const struct target_module *loaded)
{
	const struct language *language = language_of_module(&own_process, loaded);
	if (!language)
		return NULL;
	struct reader *reader = reader_for(language);
	if (language->is_known && !language->is_known(reader, loaded)) {
		note_unknown_release(language, module);
		return NULL;
	}
	has_labels[reader - readers] = language->label;
	if (language->generates_code)
		generator = (struct typer){language, reader, 0};
	return language;
}

/* The search for a function's name is slow, and with lines or stacks one caller has many sites. */
static int form_at(const struct module *module, const struct target_module *loaded,
                   const void *caller)
{
	enum { BITS = 10 };
	static struct known_form {
		const struct module *module;
		const void *caller;
		int form;
	} all[1 << BITS];
	struct known_form *known = &all[hash_mix(0, (uintptr_t)caller) >> (64 - BITS)];
	if (known->module != module || known->caller != caller)
		*known = (struct known_form){module, caller,
		                             module->language->form_of(module_function_at(
		                                     &own_process, loaded, (uintptr_t)caller - 1))};
	return known->form;
}

struct typer languages_find_typer(const void *caller)
{
	struct target_module loaded;
	struct module *module = settings.has_no_types ? NULL : module_of(caller);
	if (!module || !module_describe(caller, &loaded))
		return generator;
	if (!module->was_examined)
		module->language = examine(module, &loaded);
	module->was_examined = true;
	const struct language *language = module->language;
	struct typer typer = {language, language ? reader_for(language) : NULL, 0};
	if (language && language->form_of)
		typer.form = form_at(module, &loaded, caller);
	return typer;
}

bool languages_have_labels(void)
{
	return memchr(has_labels, true, sizeof has_labels);
}

void languages_label(const void *object, labeler *put)
{
	struct heap_object view = {.address = (uintptr_t)object, .words = object};
	if (libgc.GC_get_kind_and_size(object, &view.size) != GC_I_NORMAL)
		return;
	for (view.reader = readers; view.reader->language; view.reader++)
		if (has_labels[view.reader - readers])
			view.reader->language->label(&view, put);
}
