/* The hooks that hide the runtime's signal handlers and signal stacks from the program. */
#include "lifecycle/signals.h"
#include "base/libc.h"
#include "base/settings.h"
#include "base/signal_stack.h"
#include "libgc/libgc.h"
#include "objects/sessions.h"

/*
 * libgc stops threads with SIGPWR. So a statically linked libgc, which the hooks cannot see,
 * reveals itself here when it installs its handler.
 */
EXPORT int sigaction(int sig, const struct sigaction *act, struct sigaction *oact)
{
	if (sig == SIGPWR && act && settings.has_recorder && libgc_is_built_into(CALLER))
		sessions_note_miss(WIRE_RECORDING_LINKED_LIBGC);
	AS_THE_PROGRAM_SET_IT(sig);
	return libc()->sigaction(sig, act, oact);
}

EXPORT int siginterrupt(int sig, int interrupt)
{
	AS_THE_PROGRAM_SET_IT(sig);
	return libc()->siginterrupt(sig, interrupt);
}

EXPORT int sigaltstack(const stack_t *ss, stack_t *oss)
{
	return signal_stack_exchange(ss, oss);
}

#define SIGNAL_HOOK(name, function)                                                                \
	EXPORT sighandler_t hook_##name(int number, sighandler_t action) __asm__(#name);           \
	sighandler_t hook_##name(int number, sighandler_t action)                                  \
	{                                                                                          \
		AS_THE_PROGRAM_SET_IT(number);                                                     \
		return libc()->function(number, action);                                           \
	}

SIGNAL_HOOK(signal, signal)
SIGNAL_HOOK(bsd_signal, signal)
SIGNAL_HOOK(ssignal, signal)
SIGNAL_HOOK(sysv_signal, sysv_signal)
SIGNAL_HOOK(__sysv_signal, sysv_signal) /* signal() has this name in strict ISO C */
SIGNAL_HOOK(sigset, sigset)
