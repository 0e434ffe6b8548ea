/*
 * This file builds its own index of addresses. libdw's searches need .debug_aranges, which clang
 * omits, and they fail on LTO and split units.
 */
#include "debug_info.h"

#include "ranges.h"

#include <dwarf.h>

enum { DEEPEST = 64 }; /* namespaces, classes and functions within each other */

struct covered {
	struct range range;
	Dwarf_Die die;
};

struct debug_info {
	Dwarf_Addr bias;
	GArray *units;
	GHashTable *functions; /* by unit, read when it is first needed */
	Dwarf *dwarf;
	GHashTable *variables; /* by address; null until it is first needed */
};

/* Code that the linker dropped is left at address 0. */
static void add_ranges(GArray *all, Dwarf_Die *die)
{
	Dwarf_Addr base, start, end;
	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
		if (start && start < end)
			g_array_append_vals(all, &(struct covered){{start, end}, *die}, 1);
}

struct debug_info *debug_info_new(Dwfl_Module *file)
{
	struct debug_info info = {.units = g_array_new(FALSE, FALSE, sizeof(struct covered)),
	                          .functions = g_hash_table_new_full(
	                                  NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
	Dwarf *dwarf = info.dwarf = dwfl_module_getdwarf(file, &info.bias);
	Dwarf_Die die;
	for (Dwarf_CU *unit = NULL;
	     dwarf && dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;)
		if (die.addr)
			add_ranges(info.units, &die);
	g_array_sort(info.units, range_by_start);
	return g_memdup2(&info, sizeof info);
}

void debug_info_free(struct debug_info *info)
{
	g_array_unref(info->units);
	g_hash_table_unref(info->functions);
	g_clear_pointer(&info->variables, g_hash_table_unref);
	g_free(info);
}

static void add_functions(GArray *all, Dwarf_Die *parent, int depth) /* NOLINT(misc-no-recursion) */
{
	Dwarf_Die die;
	for (int end = depth == DEEPEST || dwarf_child(parent, &die); !end;
	     end = dwarf_siblingof(&die, &die)) {
		if (dwarf_tag(&die) == DW_TAG_subprogram)
			add_ranges(all, &die);
		if (dwarf_tag(&die) != DW_TAG_inlined_subroutine)
			add_functions(all, &die, depth + 1);
	}
}

static GArray *functions_of(struct debug_info *info, Dwarf_Die *unit)
{
	GArray *all = g_hash_table_lookup(info->functions, unit->cu);
	Dwarf_Die split = {0};
	uint8_t kind = 0;
	if (all)
		return all;
	all = g_array_new(FALSE, FALSE, sizeof(struct covered));
	dwarf_cu_info(unit->cu, NULL, &kind, NULL, &split, NULL, NULL, NULL);
	add_functions(all, kind == DW_UT_skeleton && split.addr ? &split : unit, 0);
	g_array_sort(all, range_by_start);
	g_hash_table_insert(info->functions, unit->cu, all);
	return all;
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value = 0;
	dwarf_formudata(dwarf_attr(die, name, &attribute), &value);
	return value;
}

/* Prefers the linkage name, because a method's plain name lacks its class. */
static const char *symbol_of(Dwarf_Die *function)
{
	Dwarf_Attribute attribute;
	const char *linked =
	        dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));
	return linked && g_str_has_prefix(linked, "_Z") ? linked : dwarf_diename(function);
}

/* Moves `scope` to its child block or inlined call that contains the address. */
static bool descend(Dwarf_Die *scope, Dwarf_Addr address)
{
	Dwarf_Die die;
	for (int end = dwarf_child(scope, &die); !end; end = dwarf_siblingof(&die, &die))
		if ((dwarf_tag(&die) == DW_TAG_inlined_subroutine ||
		     dwarf_tag(&die) == DW_TAG_lexical_block) &&
		    dwarf_haspc(&die, address) > 0) {
			*scope = die;
			return true;
		}
	return false;
}

static void read_line(Dwarf_Die *unit, Dwarf_Addr address, struct source_line *into)
{
	Dwarf_Line *line = dwarf_getsrc_die(unit, address);
	if (line && dwarf_lineno(line, &into->line) == 0)
		into->file = dwarf_linesrc(line, NULL, NULL);
}

static struct source_line function_at(struct debug_info *info, struct covered *unit,
                                      Dwarf_Addr address)
{
	struct covered *function =
	        unit ? range_find(functions_of(info, &unit->die), address) : NULL;
	return function ? (struct source_line){symbol_of(&function->die), .function = function->die,
	                                       .is_described = true}
	                : (struct source_line){0};
}

GArray *debug_info_lines(struct debug_info *info, uint64_t address)
{
	GArray *lines = g_array_new(FALSE, FALSE, sizeof(struct source_line));
	struct covered *unit = range_find(info->units, address -= info->bias);
	struct source_line line = function_at(info, unit, address);
	Dwarf_Files *files = NULL;
	if (unit)
		dwarf_getsrcfiles(&unit->die, &files, NULL);
	for (Dwarf_Die scope = line.function; line.is_described && descend(&scope, address);) {
		if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine || !symbol_of(&scope))
			continue;
		line.file = dwarf_filesrc(files, number_of(&scope, DW_AT_call_file), NULL, NULL);
		line.line = (int)number_of(&scope, DW_AT_call_line);
		g_array_prepend_val(lines, line);
		line = (struct source_line){symbol_of(&scope), .function = scope,
		                            .is_described = true};
	}
	if (unit)
		read_line(&unit->die, address, &line);
	return g_array_prepend_val(lines, line);
}

/* dwarf_decl_file() fails an assertion on a split unit. */
const char *debug_info_declaring_file(Dwarf_Die *entry)
{
	Dwarf_Attribute attribute;
	Dwarf_Word index;
	Dwarf_Die unit;
	Dwarf_Files *files;
	return dwarf_formudata(dwarf_attr_integrate(entry, DW_AT_decl_file, &attribute), &index) ==
	                               0 &&
	                       dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL,
	                                    NULL) &&
	                       dwarf_getsrcfiles(&unit, &files, NULL) == 0
	               ? dwarf_filesrc(files, index, NULL, NULL)
	               : NULL;
}

struct source_line debug_info_function(struct debug_info *info, uint64_t address)
{
	struct covered *unit = range_find(info->units, address -= info->bias);
	struct source_line line = function_at(info, unit, address);
	if (line.is_described && (line.file = debug_info_declaring_file(&line.function)))
		dwarf_decl_line(&line.function, &line.line);
	else if (unit)
		read_line(&unit->die, address, &line);
	return line;
}

/* Counts the abstract origin's parameters, since an optimised copy may lack some. */
int debug_info_arity(Dwarf_Die function)
{
	Dwarf_Attribute origin;
	Dwarf_Die child;
	int arity = 0;
	if (dwarf_attr(&function, DW_AT_abstract_origin, &origin))
		dwarf_formref_die(&origin, &function);
	for (int end = dwarf_child(&function, &child); !end; end = dwarf_siblingof(&child, &child))
		arity += dwarf_tag(&child) == DW_TAG_formal_parameter;
	return arity;
}

bool debug_info_unit(struct debug_info *info, uint64_t address, Dwarf_Die *unit)
{
	const struct covered *found = range_find(info->units, address - info->bias);
	if (found)
		*unit = found->die;
	return found;
}

bool debug_info_origin_unit(Dwarf_Die entry, Dwarf_Die *unit)
{
	Dwarf_Attribute origin;
	for (int depth = 0; depth < DEEPEST && dwarf_attr(&entry, DW_AT_abstract_origin, &origin);
	     depth++)
		if (!dwarf_formref_die(&origin, &entry))
			return false;
	return dwarf_diecu(&entry, unit, NULL, NULL);
}

uint64_t debug_info_variable_address(Dwarf_Die *variable)
{
	Dwarf_Attribute location, indexed;
	Dwarf_Op *steps;
	size_t count;
	if (!dwarf_attr(variable, DW_AT_location, &location) ||
	    dwarf_getlocation(&location, &steps, &count) != 0 || count != 1)
		return 0;
	Dwarf_Addr address = steps->number;
	return steps->atom == DW_OP_addr ||
	                       (steps->atom == DW_OP_addrx &&
	                        dwarf_getlocation_attr(&location, steps, &indexed) == 0 &&
	                        dwarf_formaddr(&indexed, &address) == 0)
	               ? address
	               : 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST */
static void add_variables(GHashTable *all, Dwarf_Die *parent, const char *function, int depth)
{
	Dwarf_Die die;
	for (int end = depth == DEEPEST || dwarf_child(parent, &die); !end;
	     end = dwarf_siblingof(&die, &die)) {
		const int tag = dwarf_tag(&die);
		const uint64_t address =
		        tag == DW_TAG_variable ? debug_info_variable_address(&die) : 0;
		if (address)
			g_hash_table_insert(all, GSIZE_TO_POINTER(address),
			                    g_memdup2(&(struct variable_place){die, function},
			                              sizeof(struct variable_place)));
		if (tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block ||
		    tag == DW_TAG_namespace)
			add_variables(all, &die,
			              tag == DW_TAG_subprogram ? dwarf_diename(&die) : function,
			              depth + 1);
	}
}

const struct variable_place *debug_info_variable(struct debug_info *info, uint64_t address)
{
	Dwarf_Die die;
	if (!info->variables) {
		info->variables = g_hash_table_new_full(NULL, NULL, NULL, g_free);
		for (Dwarf_CU *unit = NULL;
		     info->dwarf &&
		     dwarf_get_units(info->dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;)
			if (die.addr)
				add_variables(info->variables, &die, NULL, 0);
	}
	return g_hash_table_lookup(info->variables, GSIZE_TO_POINTER(address - info->bias));
}
