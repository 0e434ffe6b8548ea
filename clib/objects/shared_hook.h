/*
 * Shares one of libgc's callbacks between gclife and the program. libgc holds gclife's function,
 * which calls the program's. The program's calls of the getter and setter see only its own
 * function.
 */
#ifndef GCLIFE_SHARED_HOOK_H
#define GCLIFE_SHARED_HOOK_H

#include "libgc/libgc.h"

typedef void any_function(void);

struct shared_hook {
	any_function *(*const *get)(void); /* `get` and `set` point into the `libgc` table */
	void (*const *set)(any_function *function);
	any_function *own;
	any_function *_Atomic program;
};

/* Initializes a shared_hook for the callback that GC_get_NAME() and GC_set_NAME() access. */
#define SHARED_HOOK(name, function)                                                                \
	{                                                                                          \
		(const void *)&libgc.GC_get_##name, (const void *)&libgc.GC_set_##name,            \
		        .own = (any_function *)(function)                                          \
	}

/* Both functions take libgc's lock, and may be called repeatedly. */
void shared_hook_install(struct shared_hook *hook);
void shared_hook_remove(const struct shared_hook *hook);

/* These stand in for libgc's setter and getter when the program calls them. Hold no lock. */
void shared_hook_set_for_program(struct shared_hook *hook, any_function *function);
any_function *shared_hook_get_for_program(const struct shared_hook *hook);

#endif
