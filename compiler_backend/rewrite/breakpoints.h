/* Gives the functions of a C file their breakpoints, for --trace=calls. */
#ifndef GCLIFE_BREAKPOINTS_H
#define GCLIFE_BREAKPOINTS_H

#include "unit.h"

/* A function as it appears in the source language. Its module is the stem of its file's name. */
typedef struct source_name {
	char *name, *file;
	unsigned line;
	/*
	 * Optional. Maps a parameter's C name to its source name, or to null if the compiler added
	 * it.
	 */
	char *(*parameter_name)(const char *name);
} source_name;

static inline void source_name_clear(struct source_name *source)
{
	g_free(source->name);
	g_free(source->file);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(source_name, source_name_clear)

/* Fills in `source`, or returns false for a function that should get no breakpoint. */
typedef bool breakpoints_namer(const struct function *function, struct source_name *source,
                               void *data);

/* In handwritten code another library may interpose a function, which then calls itself by alias.
 */
void breakpoints_add(struct unit *unit, breakpoints_namer *name, void *data, bool is_handwritten);

#endif
