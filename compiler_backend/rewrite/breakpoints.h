/* --trace=calls: gives the functions of a C file their breakpoints. */
#ifndef GCLIFE_BREAKPOINTS_H
#define GCLIFE_BREAKPOINTS_H

#include "unit.h"

/* A C function as its programmer knows it. Its module is the stem of its file. */
typedef struct source_name {
	char *name, *file;
	unsigned line;
	/* Null for a parameter that the compiler added. Without it they keep their C names. */
	char *(*parameter_name)(const char *name);
} source_name;

static inline void source_name_clear(struct source_name *source)
{
	g_free(source->name);
	g_free(source->file);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(source_name, source_name_clear)

/* False for a function that gets no breakpoint. */
typedef bool breakpoints_namer(const struct function *function, struct source_name *source,
                               void *data);

/* In handwritten code another library may interpose a function, which then calls itself by alias.
 */
void breakpoints_add(struct unit *unit, breakpoints_namer *name, void *data, bool is_handwritten);

#endif
