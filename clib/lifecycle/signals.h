/*
 * The program's signals, once a session has recorded the process.
 *
 * The kernel then has a stand-in for each disposition. Where the default would end the process, it
 * is fatal_catch(). Where the program has a handler, it is a relay, which holds the signal back
 * while the thread has one of our locks: the handler may allocate, exit, or never return.
 *
 * For the length of each call to sigaction() and its kin, the program's own disposition is put
 * back. So it is the kernel that answers, and the answer is what it would have been.
 */
#ifndef GCLIFE_SIGNALS_H
#define GCLIFE_SIGNALS_H

#include "base/runtime.h"

#include <signal.h>

/* Puts the stand-ins in place. Later calls do nothing. */
void signals_stand_in(void);
/* In the child of a fork. */
void signals_forked(void);
/* Takes them away as the process enters a sandbox, and puts them back if that fails. */
void signals_step_aside(void);
void signals_step_in(void);

int signals_begin_call(int signal);
void signals_end_call(const int *signal);

/* Until the end of the enclosing block, the kernel has the program's own disposition. */
#define AS_THE_PROGRAM_SET_IT(signal)                                                              \
	const int call __attribute__((cleanup(signals_end_call), unused)) =                        \
	        signals_begin_call(signal)

#endif
