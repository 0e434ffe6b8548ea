/* Bringing the runtime up: the settings, libgc's functions, and the provider. */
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
/* For each public function of calls, tags and probes. False where such a function must do nothing.
 */
bool runtime_enter_calls(void);
/* For a program whose functions take breakpoints, which `gclife ctl` may set at any time. */
void runtime_start_breakpoints(void);

#endif
