/* Finds the homes of a program's functions and variables, in its symbols and debug information. */
#ifndef GCLIFE_UNITS_H
#define GCLIFE_UNITS_H

#include "home.h"

/* An address in the code or the data of a process. For a call, it is the return address less 1. */
struct unit_address {
	const struct process *process;
	struct frame frame;
};

/*
 * The functions below return false if they find nothing that would tell the thing from a homonym.
 */

/* Finds the home of the compilation unit that contains the code. */
bool units_file_home(struct unit_address code, struct home *home);
/* Finds the home of a file that the code's debug information names. */
bool units_line_home(struct unit_address code, const char *file, struct home *home);
/* Finds the home of a function. `depth` selects an inlined call, from 0 for the innermost. */
bool units_function_home(struct unit_address code, unsigned depth, struct home *home);
/* Finds the home of the variable that starts at the address. */
bool units_variable_home(struct unit_address data, struct home *home);

#endif
