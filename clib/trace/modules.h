/*
 * Writes the paths and addresses of the executable and the shared libraries to the trace. The
 * analysis needs them in order to turn addresses into names.
 */
#ifndef GCLIFE_MODULES_H
#define GCLIFE_MODULES_H

#include "base/span.h"

struct module {
	struct span span;
	uintptr_t bias; /* what the loader added to the addresses in the file */
	const char *path, *build_id;
	uint64_t digest; /* identifies a file that has no build id; see file_digest.h */
	struct module *next;
	bool was_examined;               /* whether `language` has been determined yet */
	const struct language *language; /* null if no language was recognised */
};

/*
 * Finds and caches the executable's path and digest, before a sandbox can forbid opening files.
 * Call it with no lock held.
 */
void modules_find_executable(void);

/*
 * Returns the module that contains an address, or null. A module is written to the trace when it is
 * first seen. This function and the next two need the records lock.
 */
struct module *module_of(const void *address);
/* Makes sure that the trace has the module of each of these addresses. */
void modules_write_for(const uintptr_t *addresses, size_t count);
/* Empties the list, so that each module is written again when it is next seen. */
void modules_forget_all(void);

#endif
