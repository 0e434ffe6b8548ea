#include "sources.h"

#include "languages/languages.h"

#include "debug_shapes.h"
#include "names/homonyms.h"
#include "names/units.h"

struct sources {
	struct symbols *symbols;
	GHashTable *files; /* by libdw's handle */
	GHashTable *files_by_module;
	struct units *units;
};

/* `variables` and `debug` are read when they are first needed. */
struct file {
	Dwfl_Module *handle;
	struct shape_tables *tables;
	bool has_debug_information; /* in this file, not a separate one */
	GArray *variables;          /* by address */
	struct debug_shapes *debug;
};

static void file_free(void *data)
{
	struct file *file = data;
	shape_tables_free(file->tables);
	g_clear_pointer(&file->variables, g_array_unref);
	g_clear_pointer(&file->debug, debug_shapes_free);
	g_free(file);
}

struct sources *sources_new(struct symbols *symbols)
{
	struct sources sources = {symbols, g_hash_table_new_full(NULL, NULL, NULL, file_free),
	                          g_hash_table_new(NULL, NULL), units_new(symbols)};
	return g_memdup2(&sources, sizeof sources);
}

void sources_free(struct sources *sources)
{
	g_hash_table_unref(sources->files);
	g_hash_table_unref(sources->files_by_module);
	units_free(sources->units);
	g_free(sources);
}

static Elf_Scn *section_named(Elf *elf, const char *name)
{
	size_t names;
	GElf_Shdr header;
	if (elf_getshdrstrndx(elf, &names) != 0)
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) &&
		    g_strcmp0(elf_strptr(elf, names, header.sh_name), name) == 0)
			return section;
	return NULL;
}

static struct file *open_file(Dwfl_Module *handle)
{
	GElf_Addr bias;
	Elf *elf = dwfl_module_getelf(handle, &bias);
	const Elf_Data *data = elf_getdata(section_named(elf, SHAPE_SECTION), NULL);
	const bool is_usable =
	        data && data->d_buf && (uintptr_t)data->d_buf % sizeof(uint32_t) == 0;
	struct file file = {.handle = handle,
	                    .tables = shape_tables_new(is_usable ? data->d_buf : NULL,
	                                               is_usable ? data->d_size : 0),
	                    .has_debug_information = section_named(elf, ".debug_info")};
	return g_memdup2(&file, sizeof file);
}

/* Returns null if the module's file is gone or has changed. */
static struct file *file_of(struct sources *sources, const struct module *module)
{
	void *file;
	if (g_hash_table_lookup_extended(sources->files_by_module, module, NULL, &file))
		return file;
	Dwfl_Module *handle = symbols_file(sources->symbols, module);
	file = g_hash_table_lookup(sources->files, handle);
	if (handle && !file)
		g_hash_table_insert(sources->files, handle, file = open_file(handle));
	g_hash_table_insert(sources->files_by_module, (void *)module, file);
	return file;
}

static struct debug_shapes *debug_of(struct file *file)
{
	return file->debug ? file->debug : (file->debug = debug_shapes_new(file->handle));
}

static int by_start(const void *left, const void *right)
{
	const struct variable *a = left, *b = right;
	return (a->start > b->start) - (a->start < b->start);
}

static GArray *read_variables(Dwfl_Module *handle)
{
	GArray *variables = g_array_new(FALSE, FALSE, sizeof(struct variable));
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) repeated = g_hash_table_new(g_str_hash, g_str_equal);
	for (int i = 1, count = dwfl_module_getsymtab(handle); i < count; i++) {
		GElf_Sym symbol;
		GElf_Addr start;
		const char *name =
		        dwfl_module_getsym_info(handle, i, &symbol, &start, NULL, NULL, NULL);
		if (!name || !*name || GELF_ST_TYPE(symbol.st_info) != STT_OBJECT ||
		    !symbol.st_size)
			continue;
		if (!g_hash_table_add(seen, (void *)name))
			g_hash_table_add(repeated, (void *)name);
		g_array_append_vals(variables,
		                    &(struct variable){start, symbol.st_size, name, false}, 1);
	}
	for (unsigned i = 0; i < variables->len; i++) {
		struct variable *variable = &g_array_index(variables, struct variable, i);
		variable->is_unique = !g_hash_table_contains(repeated, variable->symbol);
	}
	g_array_sort(variables, by_start);
	return variables;
}

static int against_address(const void *address, const void *element)
{
	const struct variable *variable = element;
	const uint64_t at = *(const uint64_t *)address;
	return at < variable->start ? -1 : at - variable->start >= variable->size;
}

const struct variable *sources_variable(struct sources *sources, struct frame address)
{
	struct file *file = address.module ? file_of(sources, address.module) : NULL;
	if (!file)
		return NULL;
	if (!file->variables)
		file->variables = read_variables(file->handle);
	return file->variables->len
	               ? bsearch(&address.address, file->variables->data, file->variables->len,
	                         sizeof(struct variable), against_address)
	               : NULL;
}

const char *sources_variable_name(struct sources *sources, const struct variable *variable)
{
	return symbols_variable_name(sources->symbols, variable->symbol);
}

struct homonym *sources_variable_homonym(struct sources *sources, const struct process *process,
                                         const struct module *module,
                                         const struct variable *variable)
{
	const struct plain_name name = {NAME_VARIABLE, sources_variable_name(sources, variable), 0,
	                                0};
	struct home home;
	return units_variable_home(sources->units,
	                           (struct unit_address){process, {module, variable->start}}, &home)
	               ? homonyms_enter(process->model, name, &home)
	               : NULL;
}

struct shape *sources_variable_shape(struct sources *sources, const struct module *module,
                                     const struct variable *variable)
{
	struct file *file = file_of(sources, module);
	struct shape *shape =
	        variable->is_unique
	                ? shape_tables_variable(file->tables, variable->symbol, variable->size)
	                : NULL;
	return shape ? shape
	             : debug_shapes_variable(debug_of(file), variable->start, variable->size);
}

/*
 * The rewriter's tables are tried before DWARF, because they know which site meant which type, and
 * they use the source language's names.
 */
struct typed sources_site_type(struct sources *sources, const struct process *process,
                               const struct site *site)
{
	struct typed typed = {0};
	struct file *file;
	const struct language *host = language_of_host(site->host);
	const bool is_storage = host && host->names_storage;
	/* A table has the type that the program noted, and not one that the frames gave later. */
	const char *name = *site->noted_type ? site->noted_type : site->type;
	FOR_EACH (struct module, module, process->modules)
		if (*name && !typed.shape && (file = file_of(sources, module)))
			typed = shape_tables_type(file->tables, name, site->place,
			                          site->type_source);
	FOR_EACH (struct module, module, process->modules)
		if (*site->type && !typed.shape && (file = file_of(sources, module)) &&
		    file->has_debug_information && !is_storage)
			typed = (struct typed){debug_shapes_type(debug_of(file), site->type),
			                       EXTENT_UNKNOWN};
	return typed;
}

const struct shape_tables *sources_tables(struct sources *sources, const struct module *module)
{
	const struct file *file = file_of(sources, module);
	return file ? file->tables : NULL;
}

struct debug_shapes *sources_debug_shapes(struct sources *sources, const struct module *module)
{
	struct file *file = file_of(sources, module);
	return file ? debug_of(file) : NULL;
}
