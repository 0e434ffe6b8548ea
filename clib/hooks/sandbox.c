/* The hooks that detect a seccomp filter before it takes effect. See base/process.h. */
#include "base/activity.h"
#include "base/libc.h"
#include "base/lock.h"
#include "base/process.h"
#include "base/settings.h"
#include "base/signal_stack.h"
#include "checks/hidden_pointers.h"
#include "libgc/libgc.h"
#include "lifecycle/signals.h"
#include "lifecycle/watch.h"
#include "trace/modules.h"
#include "trace/ring_writer.h"

#include <linux/seccomp.h>
#include <stdarg.h>
#include <sys/syscall.h>

/*
 * Does all the work that needs a file or a mapping while that is still allowed, and then marks the
 * process as sandboxed. Returns false if it changed nothing.
 */
static bool enter_sandbox(void)
{
	if (process_is_sandboxed() || !process_is_own() || lock_is_held())
		return false;
	const int error = errno;
	modules_find_executable();
	if (libgc.version && activity_now() == IN_PROGRAM && settings.recording)
		watch_update();
	signal_stack_withdraw();
	ring_foretell(WIRE_OBSTACLE_SANDBOXED);
	process_set_sandboxed(true);
	hidden_pointers_note_sandbox();
	signals_step_aside();
	errno = error;
	return true;
}

static void leave_sandbox(void)
{
	process_set_sandboxed(false);
	ring_foretell(WIRE_OBSTACLE_UNSTATED);
	hidden_pointers_note_sandbox();
	signals_step_in();
}

/*
 * Returns true if the call may really install a filter. Libraries probe the kernel's features with
 * calls that are bound to fail, such as one with a null filter, and those do not count.
 */
static bool installs_filter(long number, const long words[3])
{
	if (number == SYS_prctl)
		return (int)words[0] == PR_SET_SECCOMP &&
		       (words[1] == SECCOMP_MODE_STRICT || words[2]);
	return (unsigned)words[0] == SECCOMP_SET_MODE_STRICT
	               ? !(unsigned)words[1]
	               : (unsigned)words[0] == SECCOMP_SET_MODE_FILTER && words[2];
}

/*
 * No hook sees a system call that the program makes with its own inline instruction. But an
 * unprivileged process must set PR_SET_NO_NEW_PRIVS before it installs a filter. So the runtime
 * expects a filter if the module that sets this option contains the instruction that loads the
 * number of the seccomp system call.
 */
static bool may_install_filter_unseen(int option, const void *caller)
{
	return option == PR_SET_NO_NEW_PRIVS && process_is_claimed() && !process_is_sandboxed() &&
	       module_has_constant(caller, PROCESSOR_SELECTS_SECCOMP,
	                           sizeof PROCESSOR_SELECTS_SECCOMP - 1);
}

EXPORT int prctl(int option, ...)
{
	long words[5] = {option};
	va_list rest;
	va_start(rest, option);
	for (size_t i = 1; i < sizeof words / sizeof *words; i++)
		words[i] = va_arg(rest, long);
	va_end(rest);
	const bool has_entered =
	        (installs_filter(SYS_prctl, words) || may_install_filter_unseen(option, CALLER)) &&
	        enter_sandbox();
	const int result = libc()->prctl(option, words[1], words[2], words[3], words[4]);
	if (has_entered && result < 0)
		leave_sandbox();
	return result;
}

static long call_seccomp_or_prctl(long number, long first, long second, long third, long fourth,
                                  long fifth)
{
	const bool has_entered =
	        installs_filter(number, (long[]){first, second, third}) && enter_sandbox();
	const long result = libc()->syscall(number, first, second, third, fourth, fifth);
	if (has_entered && result < 0)
		leave_sandbox();
	return result;
}

/*
 * All other system calls are passed on by a jump, because some, such as clone, would break if the
 * runtime had a frame on the stack.
 */
static __attribute__((used)) void *choose_syscall(long number)
{
	return number == SYS_seccomp || number == SYS_prctl ? (void *)call_seccomp_or_prctl
	                                                    : (void *)libc()->syscall;
}

PROCESSOR_DISPATCH(syscall, choose_syscall);
