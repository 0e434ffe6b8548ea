/*
 * Reads a loaded module's dynamic section, dynamic symbols and constants from the target's memory.
 *
 * Unlike dlsym() and dladdr(), these functions take none of the loader's locks. They read only
 * valid addresses. A string that one of them returns lasts until the next call.
 */
#ifndef GCLIFE_TARGET_MODULE_H
#define GCLIFE_TARGET_MODULE_H

#include "target.h"

/* Returns the module's SONAME, or an empty string. */
const char *module_soname(const struct target *target, const struct target_module *module);
/* Whether the module is linked against a library whose name starts with `prefix`. */
bool module_needs(const struct target *target, const struct target_module *module,
                  const char *prefix);
/*
 * Whether a read-only segment of the module contains these bytes. On the calling process, any
 * number of threads may use this function at once.
 */
bool module_contains_bytes(const struct target *target, const struct target_module *module,
                           const char *bytes, size_t size);

struct module_range {
	uintptr_t start;
	size_t size;
};

static inline bool module_range_has(struct module_range range, uintptr_t address)
{
	return address - range.start < range.size;
}

/* Returns the first segment of this type that has all these flags, or an empty range. */
struct module_range module_segment(const struct target *target, const struct target_module *module,
                                   uint32_t type, uint32_t flags);
/* Returns the start of the function that contains an address, by the tables for unwinding, or 0. */
uintptr_t module_function_start(const struct target *target, const struct target_module *module,
                                uintptr_t code);

/* Each of the following functions goes through all of the module's dynamic symbols. */

struct module_symbol {
	uintptr_t address; /* 0 unless the module defines the symbol */
	size_t size;
	bool is_imported; /* the module uses the symbol, but does not define it */
};

struct module_symbol module_symbol(const struct target *target, const struct target_module *module,
                                   const char *name);
/* Returns the name of the exported function that contains an address, or an empty string. */
const char *module_function_at(const struct target *target, const struct target_module *module,
                               uintptr_t code);

#endif
