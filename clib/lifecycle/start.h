/* Starts the runtime: reads the settings, finds libgc's functions, and starts the provider. */
#ifndef GCLIFE_START_H
#define GCLIFE_START_H

#include <stdbool.h>

/*
 * Each hook on libgc calls this first. It returns false if the start itself has led to the hook,
 * which happens where the program's malloc() is libgc's.
 */
bool runtime_start(void);
/* Call this from code that may run before the runtime's constructor, and needs no libgc. */
void runtime_prepare(void);
/*
 * Each public function for calls, tags and probes calls this first, and must do nothing if it
 * returns false.
 */
bool runtime_enter_calls(void);
/* Starts the tracing of calls, and the thread through which `gclife ctl` sets breakpoints. */
void runtime_start_breakpoints(void);

#endif
