/*
 * Redirects calls to the hooks where the loader has bound them directly to libgc. That happens in a
 * module that was opened with RTLD_DEEPBIND, and in every module if libgc precedes the runtime in
 * the search order.
 */
#ifndef GCLIFE_REBIND_H
#define GCLIFE_REBIND_H

#include "hook.h"

/* Returns the hook on the libgc function of this name, or null if there is none. */
const struct hook *rebind_hook_named(const char *name);
/* Rebinds all modules, if any has been loaded since the last call. */
void rebind_new_modules(void);

#endif
