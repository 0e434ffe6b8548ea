/* The executable and the shared libraries: where they lie in memory. */
#ifndef GCLIFE_SPAN_H
#define GCLIFE_SPAN_H

#include "inspect/target_module.h"
#include "runtime.h"

#include <dlfcn.h>
#include <link.h>

struct span {
	uintptr_t start, end;
};

static inline bool span_contains(struct span span, const void *address)
{
	return (uintptr_t)address - span.start < span.end - span.start;
}

/* Unlike dladdr and dl_iterate_phdr, this takes none of the loader's locks. */
bool module_find(const void *address, struct dl_find_object *found);
size_t module_segments(const struct dl_find_object *found, const ElfW(Phdr) **segments);

/* Where the module around an address lies; empty if there is none. Takes no lock. */
struct span module_span(const void *address);

/* Where an exported variable lies; empty for null. Takes the loader's lock. */
struct span module_variable(const void *start);
/* Whether the module around an address has these bytes among what it cannot write. */
bool module_has_constant(const void *address, const char *bytes, size_t size);
/* Describes the module around an address for common/inspect/. Returns false if there is none. */
bool module_describe(const void *address, struct target_module *module);
/* The last writable segment of the module around an address. */
struct span module_data(const void *address);

#endif
