/*
 * Writes the table of common/shape_table.h for one C file: the shapes of its variables and of the
 * types that it allocates, and of all that these lead to.
 */
#ifndef GCLIFE_SHAPE_WRITER_H
#define GCLIFE_SHAPE_WRITER_H

#include "shape_table.h"
#include "unit.h"

struct shape_rules {
	/* Whether this is the name of a variable of the programmer's. */
	bool (*is_own_variable)(const struct token *name);
	/* As the programmer knows it, or empty for one that the compiler added. May be null. */
	const char *(*field_name)(const char *record, const char *field);
};

/* The usual is_own_variable: it accepts every variable outside the system headers. */
bool shapes_is_outside_system(const struct token *name);
/* Says that objects of type `name`, from one site or from any (""), are of this type in C. */
void shapes_note(struct unit *unit, const char *name, const char *place, const char *c_type,
                 enum extent extent);
/* A definition for the end of the file. */
void shapes_append(GString *text, const struct unit *unit, const struct shape_rules *rules);

#endif
