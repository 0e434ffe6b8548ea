/* The variables and types of a program, from the facts of its binaries (symbols/binaries.h). */
#ifndef GCLIFE_SOURCES_H
#define GCLIFE_SOURCES_H

#include "shape_tables.h"
#include "symbols/symbols.h"

struct variable {
	uint64_t start, size; /* as the file has it */
	const char *symbol;
	bool is_unique; /* no other variable has the same symbol */
};

/* `symbols` must outlast the result. */
struct sources *sources_new(struct symbols *symbols);
void sources_free(struct sources *sources);

/* Returns null if no symbol covers the address. The result lasts as long as the model. */
const struct variable *sources_variable(struct sources *sources, struct frame address);
/*
 * Finds the first piece of the static data from `start` to `end`, and returns where that piece
 * ends. It is either a large variable, or has small ones only, and `*variable` is then null.
 */
uint64_t sources_piece(struct sources *sources, struct frame start, uint64_t end,
                       const struct variable **variable);
const char *sources_variable_name(struct sources *sources, const struct variable *variable);
/* Enters the variable in names/homonyms.h, to tell it from others of its name. May return null. */
struct homonym *sources_variable_homonym(struct sources *sources, const struct process *process,
                                         const struct module *module,
                                         const struct variable *variable);
struct shape *sources_variable_shape(struct sources *sources, const struct module *module,
                                     const struct variable *variable);

struct typed sources_site_type(struct sources *sources, const struct process *process,
                               const struct site *site);

/* These two read the module's file itself, and return null if that is gone or has changed. */
const struct shape_tables *sources_tables(struct sources *sources, const struct module *module);
struct debug_shapes *sources_debug_shapes(struct sources *sources, const struct module *module);

#endif
