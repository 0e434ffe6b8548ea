/*
 * Catches a signal that is about to end the process, and writes the last records first.
 *
 * The signal is then sent again with the same details, and is delivered as the handler returns. So
 * the exit status, and the registers in a core dump, are those of the original signal. A timer ends
 * the process if the writing hangs. All of these functions are safe in a signal handler.
 */
#ifndef GCLIFE_FATAL_H
#define GCLIFE_FATAL_H

#include "base/runtime.h"

#include <signal.h>

/* Fills in the action that replaces SIG_DFL. Returns false if SIG_DFL would not end the process. */
bool fatal_action(int signal, struct sigaction *action);
void fatal_catch(int signal, siginfo_t *info, void *context);
/*
 * Call this when the program's handler for SIGABRT has returned. If abort() sent the signal, it
 * goes on to end the process in a way that no hook sees, so the last records are written here.
 */
void fatal_after_abort_handler(siginfo_t *info);
/*
 * Returns true if this thread is writing the last records, or waiting for another to write them.
 * The thread must then run none of the program's signal handlers.
 */
bool fatal_is_under_way_here(void);
/* Returns true if the signal's default action has been restored in order to end the process. */
bool fatal_has_given_up(int signal);
/* Call this before an exit or an exec. It does not return if a fatal signal has already arrived. */
void fatal_give_way(void);
/* Call this in the child of a fork, to which the parent's fatal signal does not apply. */
void fatal_forget(void);

#endif
