/* A home is where a type, function or variable is defined. It tells apart things of one name. */
#ifndef GCLIFE_HOME_H
#define GCLIFE_HOME_H

#include "model/model.h"

/* Unknown members are null or 0. The strings come from model_text(). */
struct home {
	const char *path;       /* of the source file; see common/source_mark.h */
	uint32_t checksum, key; /* as in a source mark */
	const char *scope;      /* the function that the thing is local to, or its line */
	const struct process *process;
	const struct module *module;
	unsigned unit;    /* a local symbol's compilation unit, counted from 1 */
	uint64_t address; /* of a variable, in its module */
};

/* Returns false if the text is not a source mark. */
bool home_from_mark(const struct process *process, const char *mark, struct home *home);
/* Removes "." and ".." from a path. A relative result begins with "./" only if `is_placed`. */
const char *home_path(struct model *model, const char *path, bool is_placed);
bool homes_are_one(const struct home *a, const struct home *b);
/*
 * A build without -g does not record its folders. This searches near the process's binaries for a
 * source file with the home's name and checksum, and returns its path or null.
 */
const char *home_search(const struct home *home);
/* Whether `tail` is the whole path, or the part of it after a slash. */
bool path_ends_with(const char *path, const char *tail);
/* Whether one path ends with the other. Either may be null, and may begin with "./". */
bool paths_may_be_one(const char *a, const char *b);
/* Returns the path without a "./" at its start. */
const char *path_without_dot(const char *path);

#endif
