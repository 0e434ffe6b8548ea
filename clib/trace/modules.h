/* The executable and the shared libraries, which the analyser needs in order to name addresses. */
#ifndef GCLIFE_MODULES_H
#define GCLIFE_MODULES_H

#include "base/span.h"

struct module {
	struct span span;
	uintptr_t bias; /* what was added to the addresses in the file */
	const char *path, *build_id;
	uint64_t digest; /* of the file, if the build id is empty; see file_digest.h */
	struct module *next;
	bool was_examined;               /* for this: */
	const struct language *language; /* may be null */
};

/* Finds its path and its digest, while that is still allowed. Hold no lock. */
void modules_find_executable(void);

/* These need the records lock. The first writes a module to the trace at first sight. */
struct module *module_of(const void *address);
void modules_write_for(const uintptr_t *addresses, size_t count);
void modules_forget_all(void);

#endif
