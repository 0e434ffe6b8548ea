/* What the dynamic loader has filled in for a module, and changes to it. */
#ifndef GCLIFE_DYNAMIC_H
#define GCLIFE_DYNAMIC_H

#include "span.h"

/* A word that the loader fills with a symbol's address. */
struct binding {
	const char *name;
	uintptr_t *word;
	bool is_call;    /* it may not be filled until the first one */
	bool is_defined; /* the module has a symbol of that name itself */
};

typedef void binding_visitor(const struct dl_phdr_info *module, struct binding binding, void *data);

void dynamic_visit_bindings(const struct dl_phdr_info *module, binding_visitor *visit, void *data);
/* Null if the dynamic section has none with that tag. */
ElfW(Dyn) *dynamic_entry(const struct dl_phdr_info *module, ElfW(Sxword) tag);
/* Writes a word of the module's data, even one that the loader has made read-only. */
bool dynamic_patch(const struct dl_phdr_info *module, uintptr_t *word, uintptr_t value);

/* The readable segment of a module that has this address, or an empty span. Takes no lock. */
struct span dynamic_readable_segment(const struct dl_find_object *module, uintptr_t address);

/* How many modules the process has loaded, and unloaded, so far. */
struct loads {
	uint64_t added, removed;
};
struct loads dynamic_loads(void);

/* The first entry with this tag from there on, or null. */
ElfW(Dyn) *dynamic_entry_from(ElfW(Dyn) *entry, ElfW(Sxword) tag);
/* What an entry points to, in a module that was loaded with this bias. Null without an entry. */
const void *dynamic_address(const ElfW(Dyn) *entry, uintptr_t bias);

#endif
