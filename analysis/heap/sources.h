/* What a program's files, as they are now, say about its variables and its types. */
#ifndef GCLIFE_SOURCES_H
#define GCLIFE_SOURCES_H

#include "shape_tables.h"
#include "symbols/symbols.h"

struct variable {
	uint64_t start, size; /* as the file has it */
	const char *symbol;
	bool is_unique; /* no other has its symbol */
};

/* The symbols must outlast them. */
struct sources *sources_new(struct symbols *symbols);
void sources_free(struct sources *sources);

/* Null if no symbol covers the address. It lasts as long as the sources. */
const struct variable *sources_variable(struct sources *sources, struct frame address);
const char *sources_variable_name(struct sources *sources, const struct variable *variable);
/* Enters it among the variables of its name; see names/homonyms.h. The result may be null. */
struct homonym *sources_variable_homonym(struct sources *sources, const struct process *process,
                                         const struct module *module,
                                         const struct variable *variable);
struct shape *sources_variable_shape(struct sources *sources, const struct module *module,
                                     const struct variable *variable);

struct typed sources_site_type(struct sources *sources, const struct process *process,
                               const struct site *site);

#endif
