/* A file's functions, by address. */
#ifndef GCLIFE_SYMBOL_TABLE_H
#define GCLIFE_SYMBOL_TABLE_H

#include "ranges.h"

#include <elfutils/libdwfl.h>

struct symbol {
	struct range range;
	const char *name;
	int rank; /* its priority among the symbols at one address */
};

/* Returns an array of struct symbol, sorted for range_find(). */
GArray *symbol_table_read(Dwfl_Module *file);

#endif
