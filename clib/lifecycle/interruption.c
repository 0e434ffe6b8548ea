#include "interruption.h"

#include "base/activity.h"
#include "base/libc.h"
#include "base/signal_stack.h"
#include "kernel.h"
#include "libgc/libgc.h"
#include "libgc/peek.h"
#include "trace/provider.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <sys/auxv.h>

static struct span abort_code, join_code;

void interruption_prepare(void)
{
	abort_code = module_variable(libc_dlsym()(RTLD_NEXT, "abort"));
	/* If abort() ends with a call, the return address lies just past its last byte. */
	abort_code.end++;
	join_code = module_variable(libc_dlsym()(RTLD_NEXT, "GC_pthread_join"));
}

/* Time in the C library, the dynamic loader or the vDSO counts as time in their caller. */
static bool is_system(const void *code)
{
	return span_contains(module_span(gnu_get_libc_version()), code) ||
	       span_contains(module_span((const void *)_r_debug.r_brk), code) ||
	       span_contains(module_span((const void *)getauxval(AT_SYSINFO_EHDR)), code);
}

/* Returns the index of the first frame, from the interrupted one outwards, not in system code. */
static uint32_t above_system(const struct stack_capture *stack)
{
	uint32_t i = stack->interrupted;
	while (i < stack->depth && is_system((const void *)stack->frames[i]))
		i++;
	return i;
}

bool signal_interrupted_libgc(const struct stack_capture *stack)
{
	const uint32_t i = above_system(stack);
	if (!stack->interrupted || i == stack->depth)
		return false;
	const void *code = (const void *)stack->frames[i];
	const bool waits_for_thread = i > stack->interrupted && span_contains(join_code, code);
	return libgc_contains(code) && !waits_for_thread;
}

bool signal_interrupted_runtime(const struct stack_capture *stack)
{
	const uint32_t i = above_system(stack);
	if (!stack->interrupted || i == stack->depth || activity_now() == IN_PROGRAM)
		return false;
	const void *code = (const void *)stack->frames[i];
	return runtime_contains(code) || span_contains(module_span(provider_lttng()), code);
}

bool signal_interrupted_abort(void)
{
	struct stack_capture stack;
	unwind_stack(&stack);
	for (uint32_t i = stack.interrupted, end = above_system(&stack); i < end; i++)
		if (span_contains(abort_code, (const void *)stack.frames[i]))
			return true;
	return false;
}

bool signal_is_fault(const siginfo_t *info)
{
	const int signal = info->si_signo;
	return info->si_code > 0 && (signal == SIGSEGV || signal == SIGBUS || signal == SIGILL ||
	                             signal == SIGFPE || signal == SIGTRAP || signal == SIGSYS);
}

bool signal_send_again(const siginfo_t *info)
{
	sigset_t one, before;
	sigemptyset(&one);
	sigaddset(&one, info->si_signo);
	pthread_sigmask(SIG_BLOCK, &one, &before);
	if (kernel_call(SYS_rt_tgsigqueueinfo, getpid(), gettid(), info->si_signo, info) == 0)
		return true;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return false;
}

bool signal_is_overflow(const siginfo_t *info, const ucontext_t *context)
{
	enum { BELOW = 64 * 1024, ABOVE = 16 << 20 };
	const uintptr_t top = processor_stack_in_use(context);
	return info->si_signo == SIGSEGV && signal_is_fault(info) &&
	       (uintptr_t)info->si_addr - (top - BELOW) < BELOW + ABOVE &&
	       !(peek(top, &(char){0}, 1) && peek(top - PEEK_PAGE, &(char){0}, 1));
}

bool signal_moves_to_own_stack(const siginfo_t *info, ucontext_t *context)
{
	const int error = errno;
	const bool moves = signal_stack_is_ours(context) && signal_send_again(info);
	if (moves)
		signal_stack_withdraw_on_return(context);
	errno = error;
	return moves;
}
