#include "process_language.h"

#include "binaries.h"
#include "languages/languages.h"

static void find_language(struct binary *binary, G_GNUC_UNUSED const void *subject, GString *answer)
{
	size_t size = 0;
	const char *bytes =
	        elf_rawfile(dwfl_module_getelf(binary_file(binary), &(GElf_Addr){0}), &size);
	fact_put_text(answer, language_of_bytes(bytes, bytes ? size : 0)->name);
}

/* A program that has been rebuilt since an older trace was recorded is still in its language. */
struct language *language_of_program(struct model *model, const struct module *module)
{
	struct fact fact = binary_ask_plainly(binary_of(model, module), fact_question("language"),
	                                      find_language, NULL);
	const char *name = fact_take_text(&fact, model);
	FOR_EACH_LANGUAGE (language)
		if (g_strcmp0(language->name, name) == 0)
			return language;
	return language_of_executable(module->path);
}

static gboolean has_host_of(void *description, G_GNUC_UNUSED void *value, void *language)
{
	return g_strcmp0(((const struct site_description *)description)->host,
	                 ((struct language *)language)->host) == 0;
}

/* Such a host is a compiler that uses libgclife-emit. */
static gboolean has_unknown_host(void *description, G_GNUC_UNUSED void *value,
                                 G_GNUC_UNUSED void *data)
{
	const char *host = ((const struct site_description *)description)->host;
	return *host && !language_of_host(host);
}

static bool trace_shows(const struct process *process, const struct language *language)
{
	FOR_EACH (const struct module, module, process->modules)
		if (language->shared_library &&
		    g_str_has_prefix(basename(module->path), language->shared_library))
			return true;
	return process->descriptions &&
	       g_hash_table_find(process->descriptions, has_host_of, (void *)language);
}

struct language *language_of_process(const struct process *process)
{
	if (process->descriptions &&
	    g_hash_table_find(process->descriptions, has_unknown_host, NULL))
		return &language_unknown;
	const struct module *program = process->modules->len ? process->modules->pdata[0] : NULL;
	const struct language *of_file =
	        program ? language_of_program(process->model, program) : NULL;
	FOR_EACH_LANGUAGE (language)
		if (language == of_file || trace_shows(process, language))
			return language;
	return &language_unknown;
}

struct language *language_of_site(const struct site *site)
{
	struct process *process = site->process;
	struct language *noted = language_of_host(site->description->host);
	if (!noted && !process->language)
		process->language = language_of_process(process);
	return noted ? noted : process->language;
}
