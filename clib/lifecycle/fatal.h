/*
 * A signal that is about to end the process: the last records are written first.
 *
 * The same signal then comes again, with the same details, as the handler returns. So the status,
 * and the registers in a core dump, are those of the first. A timer ends the process if the writing
 * hangs. All of this is safe in a signal handler.
 */
#ifndef GCLIFE_FATAL_H
#define GCLIFE_FATAL_H

#include "base/runtime.h"

#include <signal.h>

/* The action that stands in for SIG_DFL. False if that would not end the process. */
bool fatal_action(int signal, struct sigaction *action);
void fatal_catch(int signal, siginfo_t *info, void *context);
/* abort() overrules a handler that returns, in a way that no hook sees. */
void fatal_after_abort_handler(siginfo_t *info);
/* Whether this thread is writing the last records, or waits for that. It then runs no handler. */
bool fatal_is_under_way_here(void);
/* Whether the signal has its default action back, for good. */
bool fatal_has_given_up(int signal);
/* Before an exit or an exec: it does not return if a fatal signal came first. */
void fatal_give_way(void);
/* In the child of a fork. */
void fatal_forget(void);

#endif
