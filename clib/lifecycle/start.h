/* Bringing the runtime up: the settings, libgc's functions, the provider and the upcalls. */
#ifndef GCLIFE_START_H
#define GCLIFE_START_H

#include <stdbool.h>

/*
 * For each hook on libgc. False in one that the starting itself has led to, which happens where the
 * program's malloc is libgc's.
 */
bool runtime_start(void);
/* For code that may run before our constructor, and needs no libgc. */
void runtime_prepare(void);
/* For a program whose functions take breakpoints, which `gclife ctl` may set at any time. */
void runtime_start_breakpoints(void);

#endif
