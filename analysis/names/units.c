/*
 * In a symbol table, the local symbols of each compilation unit follow a symbol with the name of
 * its source file. That name has no folder, so we prefer debug information where there is any.
 */
#include "units.h"

#include "languages/languages.h"
#include "source_mark.h"
#include "symbols/binaries.h"
#include "symbols/ranges.h"

#include <dwarf.h>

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

/* What has been read from a binary's table of symbols. */
struct file {
	Dwfl_Module *handle;
	GArray *units, *symbols;
};

static void file_free(void *data)
{
	struct file *file = data;
	g_array_unref(file->units);
	g_array_unref(file->symbols);
	g_free(file);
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

static struct file *file_of(struct binary *binary)
{
	void **file = binary_part(binary, PART_UNITS, file_free);
	if (!*file) {
		*file = g_memdup2(&(struct file){.handle = binary_file(binary)},
		                  sizeof(struct file));
		read_symbols(*file);
	}
	return *file;
}

/* Returns the source file whose name a language has put in the symbol, or null. */
static const char *source_in_symbol(struct model *model, const char *symbol)
{
	g_autofree char *path = languages_symbol_source(symbol);
	return path ? model_text(model, path) : NULL;
}

/* Fills in the home from the symbol at the address. Returns that symbol, or null. */
static const struct unit_symbol *home_of_symbol(struct binary *binary, struct unit_address at,
                                                struct home *home)
{
	struct model *model = at.process->model;
	const struct file *file = file_of(binary);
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
static bool home_of_file(struct binary *binary, struct unit_address code, Dwarf_Die *unit,
                         const char *name, struct home *home)
{
	struct model *model = code.process->model;
	const char *path = path_in_unit(model, unit, name);
	*home = (struct home){.process = code.process, .module = code.frame.module};
	if (path && *path != '/' && path == path_in_unit(model, unit, NULL)) {
		home_of_symbol(binary, code, home);
		home->unit = (unsigned)dwarf_dieoffset(unit);
	}
	return (home->path = path);
}

/* A question about a home. */
struct query {
	bool (*find)(struct binary *binary, const struct query *query, struct home *home);
	struct unit_address at;
	unsigned depth;
	const char *file;
};

static bool find_file_home(struct binary *binary, const struct query *query, struct home *home)
{
	const struct unit_address code = query->at;
	Dwarf_Die unit;
	/* After link-time optimisation, only a function's origin is in its own unit. */
	Dwarf_Die function = debug_info_function(binary_debug(binary), code.frame.address).function;
	if (function.addr && debug_info_origin_unit(function, &unit))
		return home_of_file(binary, code, &unit, NULL, home);
	return home_of_symbol(binary, code, home) && home->unit;
}

static bool find_line_home(struct binary *binary, const struct query *query, struct home *home)
{
	Dwarf_Die unit;
	return debug_info_unit(binary_debug(binary), query->at.frame.address, &unit) &&
	       home_of_file(binary, query->at, &unit, query->file, home);
}

static bool find_function_home(struct binary *binary, const struct query *query, struct home *home)
{
	const struct unit_address code = query->at;
	g_autoptr(GArray) lines = debug_info_lines(binary_debug(binary), code.frame.address);
	struct source_line *line =
	        &g_array_index(lines, struct source_line, MIN(query->depth, lines->len - 1));
	Dwarf_Die unit;
	if (line->is_described && debug_info_origin_unit(line->function, &unit))
		return home_of_file(binary, code, &unit, debug_info_declaring_file(&line->function),
		                    home);
	/* Each module that uses an inline function or a template has a weak copy of it. */
	const struct unit_symbol *symbol = home_of_symbol(binary, code, home);
	return symbol && !symbol->is_weak;
}

static bool find_variable_home(struct binary *binary, const struct query *query, struct home *home)
{
	const struct unit_address data = query->at;
	struct model *model = data.process->model;
	const struct unit_symbol *symbol = home_of_symbol(binary, data, home);
	if (!symbol)
		return false;
	home->address = data.frame.address;
	/* clang calls a function's static variable `function.name`. */
	const char *dot = strchr(symbol->name, '.');
	g_autofree char *function = dot && g_ascii_isalpha(dot[1]) && !strchr(dot + 1, '.')
	                                    ? g_strndup(symbol->name, (size_t)(dot - symbol->name))
	                                    : NULL;
	const struct variable_place *place =
	        debug_info_variable(binary_debug(binary), home->address);
	const char *scope = place ? place->function : function;
	home->scope = scope ? model_text(model, scope) : NULL;
	Dwarf_Die unit;
	if (place && !source_in_symbol(model, symbol->name) &&
	    debug_info_origin_unit(place->variable, &unit))
		home->path = path_in_unit(model, &unit, NULL);
	return true;
}

static void put_home(struct binary *binary, const void *subject, GString *answer)
{
	const struct query *query = subject;
	struct home home;
	if (!query->find(binary, query, &home))
		return;
	fact_put_text(answer, home.path);
	fact_put_text(answer, home.scope);
	fact_put_number(answer, home.checksum);
	fact_put_number(answer, home.unit);
	fact_put_number(answer, home.address);
}

static const char *take_model_text(struct fact *fact, struct model *model)
{
	const char *text = fact_take_text(fact, model);
	return text ? model_text(model, text) : NULL;
}

static bool ask_home(const char *topic, struct query query, struct home *home)
{
	struct model *model = query.at.process->model;
	const struct frame frame = query.at.frame;
	struct fact fact =
	        binary_ask(binary_of(model, frame.module),
	                   fact_question("%s %" G_GINT64_MODIFIER "x %d%s%s", topic, frame.address,
	                                 (int)query.depth, query.file ? " " : "",
	                                 query.file ? query.file : ""),
	                   put_home, &query);
	if (!fact_has_more(&fact))
		return false;
	*home = (struct home){.process = query.at.process, .module = frame.module};
	home->path = take_model_text(&fact, model);
	home->scope = take_model_text(&fact, model);
	home->checksum = (uint32_t)fact_take_number(&fact);
	home->unit = (unsigned)fact_take_number(&fact);
	home->address = fact_take_number(&fact);
	return true;
}

bool units_file_home(struct unit_address code, struct home *home)
{
	return ask_home("unit-home", (struct query){find_file_home, .at = code}, home);
}

bool units_line_home(struct unit_address code, const char *file, struct home *home)
{
	if (*file != '/')
		return ask_home("line-home", (struct query){find_line_home, code, .file = file},
		                home);
	*home = (struct home){.path = home_path(code.process->model, file, true)};
	return true;
}

bool units_function_home(struct unit_address code, unsigned depth, struct home *home)
{
	return ask_home("function-home", (struct query){find_function_home, code, .depth = depth},
	                home);
}

bool units_variable_home(struct unit_address data, struct home *home)
{
	return ask_home("variable-home", (struct query){find_variable_home, .at = data}, home);
}
