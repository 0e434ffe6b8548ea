/* The names of holders and of their kinds, and how a name that the user gave is matched to them. */
#ifndef GCLIFE_HOLDER_NAMES_H
#define GCLIFE_HOLDER_NAMES_H

#include "heap_graph.h"

/* A holder's kind is one of these, so kinds can be compared by address. */
extern const char *const root_kind_names[ROOT_KINDS];
extern const char holder_kind_shared[], holder_kind_object[];

enum name_fit { FIT_NONE, FIT_SHORT, FIT_EXACT };

/*
 * A short form is the end of a name, such as `cache` for `Store::@@cache`, `node` for `struct
 * node`, or `main` for the frame of that function. A null argument fits nothing.
 */
enum name_fit name_fit(const char *given, const char *name);
/* A field may be given with or without the dot before it. */
enum name_fit field_fit(const char *given, const char *field);

/* Returns a new copy of a root's name without the number of its thread, which differs between runs.
 */
char *root_name_in_any_run(const char *name);

#endif
