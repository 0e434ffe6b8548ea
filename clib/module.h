/* The executable and the shared libraries, which the analyser needs in order to name addresses. */
#ifndef GCLIFE_MODULE_H
#define GCLIFE_MODULE_H

#include "runtime.h"

struct span {
	uintptr_t start, end;
};

static inline bool span_contains(struct span span, const void *address)
{
	return (uintptr_t)address - span.start < span.end - span.start;
}

struct module {
	struct span span;
	uintptr_t bias; /* what was added to the addresses in the file */
	const char *path;
	const char *build_id; /* in hexadecimal; empty if the file has none */
	struct module *next;
};

/* Where the module around an address lies; empty if there is none. Takes no lock. */
struct span module_span(const void *address);

/* Where an exported variable lies; empty for null. Takes the loader's lock. */
struct span module_variable(const void *start);
/* The last writable segment of the module around an address. */
struct span module_data(const void *address);

/* The module around an address, written to the trace at first sight. Needs the records lock. */
const struct module *module_of(const void *address);
void module_forget_all(void);

#endif
