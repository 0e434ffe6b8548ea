/*
 * A callback of libgc's that both gclife and the program want. libgc holds ours, which calls the
 * program's in turn.
 */
#ifndef GCLIFE_SHARED_HOOK_H
#define GCLIFE_SHARED_HOOK_H

#include "libgc/libgc.h"

typedef void any_function(void);

struct shared_hook {
	any_function *(*const *get)(void); /* in `libgc` */
	void (*const *set)(any_function *function);
	any_function *own;
	any_function *_Atomic program;
};

/* For the callback that GC_get_NAME and GC_set_NAME are about. */
#define SHARED_HOOK(name, function)                                                                \
	{                                                                                          \
		(const void *)&libgc.GC_get_##name, (const void *)&libgc.GC_set_##name,            \
		        .own = (any_function *)(function)                                          \
	}

/* These take libgc's lock. Calling either twice is like calling it once. */
void shared_hook_install(struct shared_hook *hook);
void shared_hook_remove(const struct shared_hook *hook);

/* What the program gets from libgc's setter and getter. Hold no lock. */
void shared_hook_set_for_program(struct shared_hook *hook, any_function *function);
any_function *shared_hook_get_for_program(const struct shared_hook *hook);

#endif
