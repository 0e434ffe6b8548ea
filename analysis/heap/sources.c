#include "sources.h"

#include "debug_shapes.h"
#include "format/overhead_wire.h"
#include "languages/languages.h"
#include "names/homonyms.h"
#include "names/units.h"
#include "shape_facts.h"
#include "symbols/binaries.h"
#include "symbols/binary_search.h"
#include "symbols/roles.h"

/* One fact has all the variables in this many bytes, so a large array needs few facts. */
enum { STRETCH = 512 };

struct sources {
	struct symbols *symbols;
	struct model *model;
};

/* What is known of one binary. */
struct file {
	struct binary *binary;
	GHashTable *stretches; /* arrays of variables, by address divided by STRETCH */
	GHashTable *by_start;  /* this owns those variables */
	struct shape_facts *shapes;
	bool has_writer; /* the binary had one when the stretches were read */
	/* These come from the file itself, when they are first needed. */
	struct shape_tables *tables;
	GArray *variables; /* by address */
	struct debug_shapes *debug;
};

static void file_free(void *data)
{
	struct file *file = data;
	g_hash_table_unref(file->stretches);
	g_hash_table_unref(file->by_start);
	shape_facts_free(file->shapes);
	g_clear_pointer(&file->tables, shape_tables_free);
	g_clear_pointer(&file->variables, g_array_unref);
	g_clear_pointer(&file->debug, debug_shapes_free);
	g_free(file);
}

struct sources *sources_new(struct symbols *symbols)
{
	return g_memdup2(&(struct sources){symbols, symbols_model(symbols)},
	                 sizeof(struct sources));
}

void sources_free(struct sources *sources)
{
	g_free(sources);
}

static struct file *file_of(struct binary *binary)
{
	void **part = binary_part(binary, PART_SOURCES, file_free);
	if (*part)
		return *part;
	const struct file file = {
	        binary, g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
	        g_hash_table_new_full(NULL, NULL, NULL, g_free), .shapes = shape_facts_new(binary)};
	return *part = g_memdup2(&file, sizeof file);
}

static Elf_Scn *section_of(struct binary *binary, const char *name)
{
	return elf_section_named(dwfl_module_getelf(binary_file(binary), &(GElf_Addr){0}), name);
}

/* These two return null if the file is gone or has changed. */
static const struct shape_tables *tables_of(struct file *file)
{
	if (file->tables || !binary_file(file->binary))
		return file->tables;
	const Elf_Data *data = elf_getdata(section_of(file->binary, SHAPE_SECTION), NULL);
	const bool is_usable =
	        data && data->d_buf && (uintptr_t)data->d_buf % sizeof(uint32_t) == 0;
	return file->tables = shape_tables_new(is_usable ? data->d_buf : NULL,
	                                       is_usable ? data->d_size : 0);
}

static struct debug_shapes *debug_of(struct file *file)
{
	if (!file->debug && binary_file(file->binary))
		file->debug = debug_shapes_new(binary_file(file->binary));
	return file->debug;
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

static void find_variables(struct binary *binary, const void *subject, GString *answer)
{
	struct file *file = file_of(binary);
	const uint64_t start = *(const uint64_t *)subject;
	if (!file->variables)
		file->variables = read_variables(binary_file(binary));
	for (uint64_t at = start; file->variables->len && at - start < STRETCH; at++) {
		const struct variable *variable =
		        bsearch(&at, file->variables->data, file->variables->len, sizeof *variable,
		                against_address);
		if (!variable)
			continue;
		fact_put_text(answer, variable->symbol);
		fact_put_number(answer, variable->start);
		fact_put_number(answer, variable->size);
		fact_put_number(answer, variable->is_unique);
		at += MIN(variable->size - 1 - (at - variable->start), STRETCH);
	}
}

static GPtrArray *read_stretch(struct file *file, uint64_t start)
{
	GPtrArray *stretch = g_ptr_array_new();
	struct fact fact =
	        binary_ask(file->binary, fact_question("variables %" G_GINT64_MODIFIER "x", start),
	                   find_variables, &start);
	for (const char *symbol; (symbol = fact_take_text(&fact, binary_model(file->binary)));) {
		struct variable read = {.symbol = symbol, .start = fact_take_number(&fact)};
		read.size = fact_take_number(&fact);
		read.is_unique = fact_take_number(&fact);
		void *key = GSIZE_TO_POINTER(read.start),
		     *variable = g_hash_table_lookup(file->by_start, key);
		if (!variable)
			g_hash_table_insert(file->by_start, key,
			                    variable = g_memdup2(&read, sizeof read));
		g_ptr_array_add(stretch, variable);
	}
	return stretch;
}

const struct variable *sources_variable(struct sources *sources, struct frame address)
{
	if (!address.module)
		return NULL;
	struct file *file = file_of(binary_of(sources->model, address.module));
	if (file->has_writer != binary_has_writer(file->binary)) /* a new writer needs them too */
		g_hash_table_remove_all(file->stretches);
	file->has_writer = binary_has_writer(file->binary);
	void *key = GSIZE_TO_POINTER(address.address / STRETCH);
	GPtrArray *stretch = g_hash_table_lookup(file->stretches, key);
	if (!stretch)
		g_hash_table_insert(
		        file->stretches, key,
		        stretch = read_stretch(file, address.address / STRETCH * STRETCH));
	for (unsigned i = 0; i < stretch->len; i++)
		if (against_address(&address.address, stretch->pdata[i]) == 0)
			return stretch->pdata[i];
	return NULL;
}

static const struct variable *large_variable(struct sources *sources, const struct module *module,
                                             uint64_t address)
{
	const struct variable *variable =
	        sources_variable(sources, (struct frame){module, address});
	return variable && variable->size >= WIRE_ROOT_PIECE ? variable : NULL;
}

uint64_t sources_piece(struct sources *sources, struct frame start, uint64_t end,
                       const struct variable **variable)
{
	const uint64_t next = start.address + MIN(end - start.address, (uint64_t)WIRE_ROOT_PIECE);
	if ((*variable = large_variable(sources, start.module, start.address)))
		return start.address +
		       MIN(end - start.address,
		           (*variable)->size - (start.address - (*variable)->start));
	const struct variable *later = large_variable(sources, start.module, next - 1);
	return later && later->start > start.address ? later->start : next;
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
	return units_variable_home((struct unit_address){process, {module, variable->start}}, &home)
	               ? homonyms_enter(process->model, name, &home)
	               : NULL;
}

typedef struct typed shape_finder(struct file *file, const void *subject);

/*
 * Works as binary_ask() does. A shape that the trace has is always right, but where it has none, a
 * file with more debug information may have one.
 */
static struct typed ask_shape(struct file *file, char *question, shape_finder *find,
                              const void *subject)
{
	g_autofree char *owned = question;
	const struct fact fact = binary_recall(file->binary, owned);
	const struct typed kept = shape_facts_decode(file->shapes, fact);
	if (kept.shape ||
	    (fact.at && (binary_has_writer(file->binary) || !binary_has_better_file(file->binary))))
		return kept;
	if (!binary_file(file->binary))
		return kept;
	const struct typed found = find(file, subject);
	if (binary_has_writer(file->binary))
		shape_facts_tell(file->shapes, owned, found);
	return found;
}

static struct typed find_variable_shape(struct file *file, const void *subject)
{
	const struct variable *variable = subject;
	struct shape *shape =
	        variable->is_unique
	                ? shape_tables_variable(tables_of(file), variable->symbol, variable->size)
	                : NULL;
	return (struct typed){
	        shape ? shape
	              : debug_shapes_variable(debug_of(file), variable->start, variable->size),
	        EXTENT_ONE};
}

struct shape *sources_variable_shape(struct sources *sources, const struct module *module,
                                     const struct variable *variable)
{
	return ask_shape(file_of(binary_of(sources->model, module)),
	                 fact_question("variable-shape %" G_GINT64_MODIFIER "x", variable->start),
	                 find_variable_shape, variable)
	        .shape;
}

enum { HAS_TABLES = 1, HAS_DEBUG_INFORMATION = 2 };

static void find_sections(struct binary *binary, G_GNUC_UNUSED const void *subject, GString *answer)
{
	fact_put_number(answer,
	                (section_of(binary, SHAPE_SECTION) ? HAS_TABLES : 0U) |
	                        (section_of(binary, ".debug_info") ? HAS_DEBUG_INFORMATION : 0U));
}

static bool has_section(struct binary *binary, unsigned section)
{
	struct fact fact =
	        binary_ask_plainly(binary, fact_question("sections"), find_sections, NULL);
	return fact_take_number(&fact) & section;
}

/* The separate debug files of all the system's libraries would take too long to search. */
static bool may_describe_types(const struct process *process, const struct module *module)
{
	struct binary *binary = binary_of(process->model, module);
	const bool is_wanted =
	        binary_search_has_given(module) ||
	        (module == process->modules->pdata[0] && !roles_is_system_file(module->path));
	return has_section(binary, HAS_DEBUG_INFORMATION) ||
	       (is_wanted && binary_detail(binary) == DETAIL_LINES);
}

/* A table has the type that the program noted, and not one that the frames gave later. */
static const char *name_in_tables(const struct site *site)
{
	return *site->description->noted_type ? site->description->noted_type : site->type;
}

static struct typed find_noted_type(struct file *file, const void *subject)
{
	const struct site *site = subject;
	return shape_tables_type(tables_of(file), name_in_tables(site), site->description->place,
	                         site->description->type_source);
}

static struct typed find_described_type(struct file *file, const void *name)
{
	return (struct typed){debug_shapes_type(debug_of(file), name), EXTENT_UNKNOWN};
}

/*
 * The rewriter's tables are tried before DWARF, because they know which site meant which type, and
 * they use the source language's names.
 */
struct typed sources_site_type(struct sources *sources, const struct process *process,
                               const struct site *site)
{
	struct typed typed = {0};
	const struct language *host = language_of_host(site->description->host);
	const bool is_storage = host && host->names_storage;
	const char *name = name_in_tables(site);
	FOR_EACH (struct module, module, process->modules) {
		struct binary *binary = binary_of(sources->model, module);
		if (*name && !typed.shape && has_section(binary, HAS_TABLES))
			typed = ask_shape(file_of(binary),
			                  fact_question("noted-type %s|%s|%s", name,
			                                site->description->place,
			                                site->description->type_source),
			                  find_noted_type, site);
	}
	FOR_EACH (struct module, module, process->modules)
		if (*site->type && !typed.shape && !is_storage &&
		    may_describe_types(process, module))
			typed = ask_shape(file_of(binary_of(sources->model, module)),
			                  fact_question("type %s", site->type), find_described_type,
			                  site->type);
	return typed;
}

const struct shape_tables *sources_tables(struct sources *sources, const struct module *module)
{
	return tables_of(file_of(binary_of(sources->model, module)));
}

struct debug_shapes *sources_debug_shapes(struct sources *sources, const struct module *module)
{
	return debug_of(file_of(binary_of(sources->model, module)));
}
