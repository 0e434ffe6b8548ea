/*
 * In a symbol table, the local symbols of each compilation unit follow a symbol with the name of
 * its source file. That name has no folder, so we prefer debug information where there is any.
 */
#include "units.h"

#include "languages/languages.h"
#include "source_mark.h"
#include "symbols/debug_info.h"
#include "symbols/ranges.h"

#include <dwarf.h>

struct units {
	struct symbols *symbols;
	GHashTable *files; /* by libdw's handle */
};

struct unit {
	const char *name;
	uint32_t checksum; /* 0 unless gclife rewrote the unit */
};

struct unit_symbol {
	struct range range;
	const char *name;
	unsigned unit; /* from 1; 0 for one that is not local to a file */
	bool is_weak;
};

/* Each part is read when it is first needed. */
struct file {
	Dwfl_Module *handle;
	GArray *units, *symbols;
	struct debug_info *debug;
};

static void file_free(void *data)
{
	struct file *file = data;
	g_clear_pointer(&file->units, g_array_unref);
	g_clear_pointer(&file->symbols, g_array_unref);
	g_clear_pointer(&file->debug, debug_info_free);
	g_free(file);
}

struct units *units_new(struct symbols *symbols)
{
	const struct units units = {symbols, g_hash_table_new_full(NULL, NULL, NULL, file_free)};
	return g_memdup2(&units, sizeof units);
}

void units_free(struct units *units)
{
	g_hash_table_unref(units->files);
	g_free(units);
}

static struct file *file_of(struct units *units, const struct module *module)
{
	Dwfl_Module *handle = module ? symbols_file(units->symbols, module) : NULL;
	struct file *file = g_hash_table_lookup(units->files, handle);
	if (handle && !file)
		g_hash_table_insert(
		        units->files, handle,
		        file = g_memdup2(&(struct file){.handle = handle}, sizeof *file));
	return file;
}

static struct debug_info *debug_of(struct file *file)
{
	return file->debug ? file->debug : (file->debug = debug_info_new(file->handle));
}

/* `f.cold` and `f.part.0` are local symbols, even where `f` itself is not. */
static void rejoin_copies(GArray *symbols)
{
	g_autoptr(GHashTable) globals = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) locals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	FOR_EACH_ITEM (const struct unit_symbol, symbol, symbols)
		if (symbol->unit)
			g_hash_table_add(locals,
			                 g_strdup_printf("%u %s", symbol->unit, symbol->name));
		else
			g_hash_table_insert(globals, (void *)symbol->name, (void *)symbol);
	FOR_EACH_ITEM (struct unit_symbol, symbol, symbols) {
		const char *dot = strchr(symbol->name, '.');
		if (!symbol->unit || !dot || !g_ascii_isalpha(dot[1]))
			continue;
		g_autofree char *name = g_strndup(symbol->name, (size_t)(dot - symbol->name)),
		                *local = g_strdup_printf("%u %s", symbol->unit, name);
		const struct unit_symbol *global = g_hash_table_lookup(globals, name);
		if (global && !g_hash_table_contains(locals, local)) {
			symbol->unit = 0;
			symbol->is_weak = global->is_weak;
		}
	}
}

static void read_symbols(struct file *file)
{
	file->units = g_array_new(FALSE, FALSE, sizeof(struct unit));
	file->symbols = g_array_new(FALSE, FALSE, sizeof(struct unit_symbol));
	unsigned unit = 0;
	for (int i = 1, count = dwfl_module_getsymtab(file->handle); i < count; i++) {
		GElf_Sym entry;
		GElf_Addr start;
		const char *name =
		        dwfl_module_getsym_info(file->handle, i, &entry, &start, NULL, NULL, NULL);
		if (!name || GELF_ST_TYPE(entry.st_info) == STT_TLS)
			continue;
		if (GELF_ST_TYPE(entry.st_info) == STT_FILE)
			unit = *name ? g_array_append_vals(file->units, &(struct unit){name, 0}, 1)
			                       ->len
			             : 0;
		if (!entry.st_size)
			continue;
		const bool is_local = GELF_ST_BIND(entry.st_info) == STB_LOCAL &&
		                      GELF_ST_VISIBILITY(entry.st_other) == STV_DEFAULT;
		const char *table = unit && is_local ? strstr(name, SOURCE_MARK_TABLE) : NULL;
		if (table)
			g_array_index(file->units, struct unit, unit - 1).checksum =
			        (uint32_t)g_ascii_strtoull(table + strlen(SOURCE_MARK_TABLE), NULL,
			                                   16);
		const struct unit_symbol symbol = {{start, start + entry.st_size},
		                                   name,
		                                   is_local ? unit : 0,
		                                   GELF_ST_BIND(entry.st_info) == STB_WEAK};
		g_array_append_val(file->symbols, symbol);
	}
	rejoin_copies(file->symbols);
	g_array_sort(file->symbols, range_by_start);
}

/* Returns the source file whose name a language has put in the symbol, or null. */
static const char *source_in_symbol(struct model *model, const char *symbol)
{
	g_autofree char *path = languages_symbol_source(symbol);
	return path ? model_text(model, path) : NULL;
}

/* Fills in the home from the symbol at the address. Returns that symbol, or null. */
static const struct unit_symbol *home_of_symbol(struct file *file, struct unit_address at,
                                                struct home *home)
{
	struct model *model = at.process->model;
	if (!file->symbols)
		read_symbols(file);
	const struct unit_symbol *symbol = range_find(file->symbols, at.frame.address);
	*home = (struct home){.process = at.process, .module = at.frame.module};
	if (!symbol || (home->path = source_in_symbol(model, symbol->name)) || !symbol->unit)
		return symbol;
	const struct unit *unit = &g_array_index(file->units, struct unit, symbol->unit - 1);
	home->path = home_path(model, basename(unit->name), false);
	home->checksum = unit->checksum;
	home->unit = symbol->unit;
	return symbol;
}

/* `name` is relative to the unit's folder. If it is null, the unit's own file is meant. */
static const char *path_in_unit(struct model *model, Dwarf_Die *unit, const char *name)
{
	Dwarf_Attribute attribute;
	const char *folder =
	        dwarf_formstring(dwarf_attr_integrate(unit, DW_AT_comp_dir, &attribute));
	name = name ? name : dwarf_diename(unit);
	if (!name)
		return NULL;
	/* libdw may have put a relative folder before the name already. */
	const bool is_whole = *name == '/' || !folder ||
	                      (g_str_has_prefix(name, folder) && name[strlen(folder)] == '/');
	g_autofree char *path = is_whole ? g_strdup(name) : g_build_filename(folder, name, NULL);
	return home_path(model, path, true);
}

/* With -ffile-prefix-map, files of several folders may all be "./util.c" in debug information. */
static bool home_of_file(struct file *file, struct unit_address code, Dwarf_Die *unit,
                         const char *name, struct home *home)
{
	struct model *model = code.process->model;
	const char *path = path_in_unit(model, unit, name);
	*home = (struct home){.process = code.process, .module = code.frame.module};
	if (path && *path != '/' && path == path_in_unit(model, unit, NULL)) {
		home_of_symbol(file, code, home);
		home->unit = (unsigned)dwarf_dieoffset(unit);
	}
	return (home->path = path);
}

bool units_file_home(struct units *units, struct unit_address code, struct home *home)
{
	struct file *file = file_of(units, code.frame.module);
	Dwarf_Die unit;
	if (!file)
		return false;
	/* After link-time optimisation, only a function's origin is in its own unit. */
	Dwarf_Die function = debug_info_function(debug_of(file), code.frame.address).function;
	if (function.addr && debug_info_origin_unit(function, &unit))
		return home_of_file(file, code, &unit, NULL, home);
	return home_of_symbol(file, code, home) && home->unit;
}

bool units_line_home(struct units *units, struct unit_address code, const char *name,
                     struct home *home)
{
	if (*name == '/') {
		*home = (struct home){.path = home_path(code.process->model, name, true)};
		return true;
	}
	struct file *file = file_of(units, code.frame.module);
	Dwarf_Die unit;
	return file && debug_info_unit(debug_of(file), code.frame.address, &unit) &&
	       home_of_file(file, code, &unit, name, home);
}

bool units_function_home(struct units *units, struct unit_address code, unsigned depth,
                         struct home *home)
{
	struct file *file = file_of(units, code.frame.module);
	if (!file)
		return false;
	g_autoptr(GArray) lines = debug_info_lines(debug_of(file), code.frame.address);
	struct source_line *line =
	        &g_array_index(lines, struct source_line, MIN(depth, lines->len - 1));
	Dwarf_Die unit;
	if (line->is_described && debug_info_origin_unit(line->function, &unit))
		return home_of_file(file, code, &unit, debug_info_declaring_file(&line->function),
		                    home);
	/* Each module that uses an inline function or a template has a weak copy of it. */
	const struct unit_symbol *symbol = home_of_symbol(file, code, home);
	return symbol && !symbol->is_weak;
}

bool units_variable_home(struct units *units, struct unit_address data, struct home *home)
{
	struct model *model = data.process->model;
	struct file *file = file_of(units, data.frame.module);
	const struct unit_symbol *symbol = file ? home_of_symbol(file, data, home) : NULL;
	if (!symbol)
		return false;
	home->address = data.frame.address;
	/* clang calls a function's static variable `function.name`. */
	const char *dot = strchr(symbol->name, '.');
	g_autofree char *function = dot && g_ascii_isalpha(dot[1]) && !strchr(dot + 1, '.')
	                                    ? g_strndup(symbol->name, (size_t)(dot - symbol->name))
	                                    : NULL;
	const struct variable_place *place = debug_info_variable(debug_of(file), home->address);
	const char *scope = place ? place->function : function;
	home->scope = scope ? model_text(model, scope) : NULL;
	Dwarf_Die unit;
	if (place && !source_in_symbol(model, symbol->name) &&
	    debug_info_origin_unit(place->variable, &unit))
		home->path = path_in_unit(model, &unit, NULL);
	return true;
}
