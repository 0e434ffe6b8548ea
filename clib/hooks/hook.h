/* What the files of hooks share. */
#ifndef GCLIFE_HOOK_H
#define GCLIFE_HOOK_H

#include "libgc/libgc.h"
#include "lifecycle/start.h"

/* The link editor gathers one of these for each hook on libgc, in a section of their own. */
struct hook {
	const char *name;
	void *own;
	void *const *theirs; /* in `libgc` */
};

extern HIDDEN const struct hook __start_hooks[],
        __stop_hooks[]; /* NOLINT(*-reserved-identifier,cert-dcl*) */

/*
 * Defines the hook for libgc's function `name`. The symbol has a version that is not the default:
 * the dynamic loader binds calls to it, but the link editor does not see it, so a program links
 * against libgc exactly as it would without us. Its other name is for `ld --wrap`, where libgc is
 * linked in.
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
