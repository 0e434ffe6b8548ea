/*
 * Takes over the program's signals once a session records the process.
 *
 * The runtime installs a handler of its own, a stand-in, in place of the program's action. Where
 * the default action would end the process, the stand-in is fatal_catch(). Where the program has a
 * handler, the stand-in is a relay that calls it. The relay holds the signal back while the thread
 * has one of the runtime's locks, because the handler may allocate, exit, or never return.
 *
 * During each call to sigaction() or a similar function, the program's own action is put back. So
 * the kernel gives the program the same answer that it would get without gclife.
 */
#ifndef GCLIFE_SIGNALS_H
#define GCLIFE_SIGNALS_H

#include "base/runtime.h"

#include <signal.h>

/* Installs the stand-ins. Later calls do nothing. */
void signals_stand_in(void);
/* Call this in the child of a fork. */
void signals_forked(void);
/* These remove the stand-ins as the process enters a sandbox, and restore them if that fails. */
void signals_step_aside(void);
void signals_step_in(void);

/* Use these two only through the macro below. */
int signals_begin_call(int signal);
void signals_end_call(const int *signal);

/* Puts the program's own action for the signal back until the end of the enclosing block. */
#define AS_THE_PROGRAM_SET_IT(signal)                                                              \
	const int call __attribute__((cleanup(signals_end_call), unused)) =                        \
	        signals_begin_call(signal)

#endif
