/* Address ranges, and queries about the loaded modules: the executable and shared libraries. */
#ifndef GCLIFE_SPAN_H
#define GCLIFE_SPAN_H

#include "inspect/target_module.h"
#include "runtime.h"

#include <dlfcn.h>
#include <link.h>

struct span {
	uintptr_t start, end;
};

static inline BEFORE_SANITIZERS bool span_contains(struct span span, const void *address)
{
	return (uintptr_t)address - span.start < span.end - span.start;
}

/*
 * Finds the module that contains an address. Unlike dladdr() and dl_iterate_phdr(), this takes none
 * of the loader's locks.
 */
bool module_find(const void *address, struct dl_find_object *found);
/* Finds the program headers and returns their number, or 0 if the ELF header is not found. */
size_t module_segments(const struct dl_find_object *found, const ElfW(Phdr) **segments);

/* Returns the range of the module that contains an address, or an empty span. Takes no lock. */
struct span module_span(const void *address);

/*
 * Returns the range of the exported variable at `start`, or an empty span if `start` is null. Takes
 * the loader's lock.
 */
struct span module_variable(const void *start);
/* Returns true if the module that contains an address has these bytes in a read-only segment. */
bool module_has_constant(const void *address, const char *bytes, size_t size);
/*
 * Describes the module that contains an address, for common/inspect/. Returns false if there is no
 * such module.
 */
bool module_describe(const void *address, struct target_module *module);
/* Returns the last writable segment of the module that contains an address, or an empty span. */
struct span module_data(const void *address);

#endif
