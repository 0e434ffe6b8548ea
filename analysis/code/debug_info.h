/* The lines and the inlined calls of a file's code, from its DWARF. */
#ifndef GCLIFE_DEBUG_INFO_H
#define GCLIFE_DEBUG_INFO_H

#include <elfutils/libdwfl.h>
#include <glib.h>
#include <stdbool.h>

/* A function and a line in it. What is not known is null or 0. The texts are the file's. */
struct source_line {
	const char *symbol, *file;
	int line;
	Dwarf_Die function; /* if it is described */
	bool is_described;
};

struct debug_info *debug_info_new(Dwfl_Module *file);
void debug_info_free(struct debug_info *info);

/* Of struct source_line: one for each inlined call, the innermost first, and then the function. */
GArray *debug_info_lines(struct debug_info *info, uint64_t address);
/* Where the function at an address is declared. */
struct source_line debug_info_function(struct debug_info *info, uint64_t address);
int debug_info_arity(Dwarf_Die function);

#endif
