/*
 * Reads and patches what the dynamic loader has filled in for a module, that is, for the executable
 * or a shared library.
 */
#ifndef GCLIFE_DYNAMIC_H
#define GCLIFE_DYNAMIC_H

#include "span.h"

/* A relocation: a word that the loader fills with a symbol's address. */
struct binding {
	const char *name;
	uintptr_t *word;
	bool is_call;    /* a PLT slot, which may stay unbound until the first call */
	bool is_defined; /* the module itself defines a symbol of this name */
};

typedef void binding_visitor(const struct dl_phdr_info *module, struct binding binding, void *data);

void dynamic_visit_bindings(const struct dl_phdr_info *module, binding_visitor *visit, void *data);
/* Returns the first entry with this tag in the module's dynamic section, or null. */
ElfW(Dyn) *dynamic_entry(const struct dl_phdr_info *module, ElfW(Sxword) tag);
/*
 * Writes a word of the module's data, even if the loader has made it read-only (RELRO). Returns
 * false if the word cannot be written.
 */
bool dynamic_patch(const struct dl_phdr_info *module, uintptr_t *word, uintptr_t value);

/*
 * Returns the module's readable segment that contains the address, or an empty span. Takes no lock.
 */
struct span dynamic_readable_segment(const struct dl_find_object *module, uintptr_t address);

/* How many modules the process has loaded, and unloaded, so far. */
struct loads {
	uint64_t added, removed;
};
struct loads dynamic_loads(void);

#endif
