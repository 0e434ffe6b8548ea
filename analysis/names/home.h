/* Where a named thing is defined: what tells it from other things that have the same name. */
#ifndef GCLIFE_HOME_H
#define GCLIFE_HOME_H

#include "model/model.h"

/* What is not known is null or 0. The texts are the model's. */
struct home {
	const char *path;       /* of the source file; see common/source_mark.h */
	uint32_t checksum, key; /* as in a source mark */
	const char *scope;      /* the function that the thing is local to, or its line */
	const struct process *process;
	const struct module *module;
	unsigned unit;    /* for a local symbol, which of the module's files has it, from 1 */
	uint64_t address; /* of a variable, in its module */
};

/* Gives false if the text is no source mark. */
bool home_from_mark(const struct process *process, const char *mark, struct home *home);
/* The path without "." and ".." within it. A relative one begins with "./" only if `is_placed`. */
const char *home_path(struct model *model, const char *path, bool is_placed);
bool homes_are_one(const struct home *a, const struct home *b);
/*
 * A build without -g does not record its folders. This looks near the process's own files for a
 * source file with the home's name and checksum, and gives its path or null.
 */
const char *home_search(const struct home *home);
/* Whether `tail` is the whole path, or the part of it after a slash. */
bool path_ends_with(const char *path, const char *tail);

#endif
