/* The executable and the shared libraries that a process has loaded. */
#ifndef GCLIFE_OUTSIDE_MODULES_H
#define GCLIFE_OUTSIDE_MODULES_H

#include "image.h"
#include "inspect/target.h"

enum { MOST_DATA_SEGMENTS = 8 };

struct loaded_module {
	struct range range;
	struct target_module inspected;
	struct mapping first;                  /* the mapping of the start of its file */
	const char *build_id;                  /* in hexadecimal; may be empty */
	struct range data[MOST_DATA_SEGMENTS]; /* its writable segments; the rest are empty */
};

/* Returns a new array of struct loaded_module. The executable is first, if it was found. */
GArray *modules_find(struct image *image);
/* Returns null if the address is in no module. */
const struct loaded_module *modules_at(const GArray *modules, uintptr_t address);
/* Whether the name of the module's file starts with one of the texts. The list ends with null. */
bool module_is_named(const struct loaded_module *module, const char *const *starts);
#define MODULE_IS_NAMED(module, ...)                                                               \
	module_is_named(module, (const char *const[]){__VA_ARGS__, NULL})
/* Appends the module's writable segments to a set of ranges. */
void module_add_data(const struct loaded_module *module, GArray *ranges);

#endif
