/* What the files of the Nim host share. nim.c explains how Nim's C allocates. */
#ifndef GCLIFE_NIM_H
#define GCLIFE_NIM_H

#include "host.h"

/* nim_names.c */

/* Returns a C function's name without its module and number, but still escaped, as `amp_`. */
char *nim_base_name(const char *symbol);
char *nim_unmangle(const char *symbol);
/* Returns a name from Nim's run-time type information as the programmer would write it. */
char *nim_type_name(const char *name);
/*
 * The source mark of a type, or null if it is made only of Nim's own types. `name` is as Nim wrote
 * it, `variable` holds its type information, and `c_file` defines that variable.
 */
char *nim_type_mark(const char *name, const char *variable, const char *c_file);

/* nim_lines.c */

/* The Nim lines that a piece of C belongs to. */
struct nim_place {
	const struct marker *line; /* the latest line outside the system module, if any */
	const struct marker *own;  /* the latest line outside the standard library, or null */
};

struct nim_lines {
	struct nim_place place;
	const struct marker *seen;    /* the last marker, of whatever sort */
	const struct marker *current; /* of the statement */
	const struct marker *program; /* the latest statement outside the system module */
	const struct marker *declaring;
	GHashTable *declared_at, *entered;
};

bool nim_is_system_file(const char *file);
bool nim_is_library_file(const char *file);
void nim_lines_begin(struct nim_lines *lines, const struct function *function);
/* Call this for each token of the body, in order. */
const struct nim_place *nim_lines_advance(struct nim_lines *lines, const struct token *token);
void nim_lines_clear(struct nim_lines *lines);

/* nim_launch.c */

struct nim_command {
	const char *action, *project; /* among the launch's arguments; either may be null */
	char *cache;
	GChecksum *key; /* a checksum of the arguments */
};

bool nim_prepare(struct launch *launch, GError **error);

/* nim_cache.c */

void nim_use_own_cache(struct launch *launch, const struct nim_command *command);

/* nim_config.c */

/* Whether a configuration file may choose ARC or ORC, and this Nim cannot override that. */
bool nim_config_overrides_memory(const char *nim, const char *project);

#endif
