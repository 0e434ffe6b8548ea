/*
 * Writes the table of common/shape_table.h for one C file. It describes the file's variables, the
 * types that the file allocates, and every type that those point to or contain.
 */
#ifndef GCLIFE_SHAPE_WRITER_H
#define GCLIFE_SHAPE_WRITER_H

#include "shape_table.h"
#include "unit.h"

struct shape_rules {
	/* Whether the programmer declared this variable, rather than a library or a generator. */
	bool (*is_own_variable)(const struct token *name);
	/*
	 * Optional. Returns a field's name in the source language, or "" if the compiler added it.
	 */
	const char *(*field_name)(const char *record, const char *field);
};

/* The usual is_own_variable: it accepts every variable outside the system headers. */
bool shapes_is_outside_system(const struct token *name);
/*
 * Records that objects called `name` have this C type. `place` limits that to one site, or is "".
 */
void shapes_note(struct unit *unit, const char *name, const char *place, const char *c_type,
                 enum extent extent);
/* Appends the table's definition to the rewritten text. */
void shapes_append(GString *text, const struct unit *unit, const struct shape_rules *rules);

#endif
