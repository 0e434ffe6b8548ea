/* What the files of hooks share. */
#ifndef GCLIFE_HOOK_H
#define GCLIFE_HOOK_H

#include "libgc/libgc.h"
#include "lifecycle/start.h"

/*
 * Defines the hook for libgc's function `name`. The symbol has a version that is not the default:
 * the dynamic loader binds calls to it, but the link editor does not see it, so a program links
 * against libgc exactly as it would without us.
 */
#define HOOK(result, name, params)                                                                 \
	__asm__(".symver hook_" #name ", " #name "@GCLIFE_1");                                     \
	EXPORT result hook_##name params;                                                          \
	result hook_##name params

#endif
