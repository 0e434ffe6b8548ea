/*
 * Finds the class that a constructor belongs to, in the program's sources. This is the only way to
 * a class's name in a --release build of Crystal before 1.17. Such a build has no table of names,
 * and its debug information gives an inlined `new` only the file and the line of `initialize`.
 */
#ifndef GCLIFE_CRYSTAL_SOURCE_H
#define GCLIFE_CRYSTAL_SOURCE_H

#include <elfutils/libdwfl.h>
#include <stdbool.h>
#include <time.h>

struct source_class {
	char *name; /* with its namespaces, and without arguments; null if it was not found */
	/* The class is not generic and has no subclass, so all that `new` makes is of this class.
	 */
	bool is_final;
};

/* A source file that has been written after the executable was `built` is not read. */
struct crystal_source *crystal_source_new(Dwfl_Module *executable, time_t built);
void crystal_source_free(struct crystal_source *source);

/* The line must be that of a definition of `initialize`. The caller frees the name. */
struct source_class crystal_source_class(struct crystal_source *source, const char *file, int line);

#endif
