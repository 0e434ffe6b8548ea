/* The lines and the inlined calls of a file's code, from its DWARF. */
#ifndef GCLIFE_DEBUG_INFO_H
#define GCLIFE_DEBUG_INFO_H

#include <elfutils/libdwfl.h>
#include <glib.h>
#include <stdbool.h>

/* A function and a line in it. Unknown members are null or 0. libdw owns the strings. */
struct source_line {
	const char *symbol, *file;
	int line;
	Dwarf_Die function; /* valid only if `is_described` */
	bool is_described;
};

struct debug_info *debug_info_new(Dwfl_Module *file);
void debug_info_free(struct debug_info *info);

/*
 * Returns an array of struct source_line: the calls inlined at the address, the innermost first,
 * and then the function that contains them.
 */
GArray *debug_info_lines(struct debug_info *info, uint64_t address);
/* Where the function at an address is declared. */
struct source_line debug_info_function(struct debug_info *info, uint64_t address);
/* The file in which an entry is declared, or null. */
const char *debug_info_declaring_file(Dwarf_Die *entry);
int debug_info_arity(Dwarf_Die function);
/* Finds the compilation unit that contains an address. Returns false if there is none. */
bool debug_info_unit(struct debug_info *info, uint64_t address, Dwarf_Die *unit);
/* Finds the unit of an entry's source file, even after link-time optimisation. */
bool debug_info_origin_unit(Dwarf_Die entry, Dwarf_Die *unit);

struct variable_place {
	Dwarf_Die variable;
	const char *function; /* for a static variable in a function; else null */
};

/* The variable that starts at an address, or null. */
const struct variable_place *debug_info_variable(struct debug_info *info, uint64_t address);
/* Returns a variable's address in its file, or 0 if it has no fixed address. */
uint64_t debug_info_variable_address(Dwarf_Die *variable);

#endif
