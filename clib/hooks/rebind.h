/*
 * Leads calls to the hooks where the loader has bound them straight to libgc: in a module that was
 * opened with RTLD_DEEPBIND, and in all of them if libgc comes before us.
 */
#ifndef GCLIFE_REBIND_H
#define GCLIFE_REBIND_H

#include "hook.h"

/* Null unless libgc's function of that name is hooked. */
const struct hook *rebind_hook_named(const char *name);
/* Goes through the modules, if any were loaded since the last time. */
void rebind_new_modules(void);

#endif
