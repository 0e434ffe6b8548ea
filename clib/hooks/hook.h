/* Defines hooks on libgc's functions, and the table that lists those hooks. */
#ifndef GCLIFE_HOOK_H
#define GCLIFE_HOOK_H

#include "libgc/libgc.h"
#include "lifecycle/start.h"

/* Each hook on libgc has one of these entries. The linker gathers them in the section "hooks". */
struct hook {
	const char *name;
	void *own;
	void *const *theirs; /* points to the real function's address, in `libgc` */
};

extern HIDDEN const struct hook __start_hooks[],
        __stop_hooks[]; /* NOLINT(*-reserved-identifier,cert-dcl*) */

/*
 * Defines the hook for the libgc function `name`. The symbol has a version that is not the default.
 * The dynamic loader binds calls to such a symbol, but the linker does not see it, so a program
 * links against libgc exactly as it would without gclife. The alias __wrap_NAME serves `ld --wrap`,
 * for programs that link libgc statically.
 */
#define HOOK(result, name, params)                                                                 \
	__asm__(".symver hook_" #name ", " #name "@GCLIFE_1");                                     \
	EXPORT result hook_##name params;                                                          \
	EXPORT result __wrap_##name params __attribute__((alias("hook_" #name)));                  \
	static const struct hook row_##name                                                        \
	        __attribute__((section("hooks"), used, aligned(sizeof(void *)))) = {               \
	                #name, (void *)hook_##name, (void *const *)&libgc.name};                   \
	result hook_##name params

#endif
