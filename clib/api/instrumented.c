/*
 * The hooks that code built with -finstrument-functions calls. Each also calls the next definition
 * of its symbol, so that another profiler in the process keeps working.
 */
#include "base/activity.h"
#include "base/environment.h"
#include "base/libc.h"
#include "base/lock.h"
#include "calls/breakpoint.h"
#include "calls/call_output.h"
#include "calls/call_state.h"
#include "calls/frames.h"
#include "lifecycle/fork.h"
#include "lifecycle/start.h"
#include "lifecycle/watch.h"

#include <dlfcn.h>
#include <errno.h>

enum { CACHE_BITS = 16, LARGEST_FRAME_WORDS = 1024 };

typedef void hook(void *address, void *caller);
static hook *next_enter, *next_exit;
typedef struct function *_Atomic cached;
static cached *_Atomic cache;

static void start(void)
{
	static const char *const variables[] = {WIRE_ENV_PATTERNS};
	const int error = errno;
	*(void **)&next_enter = libc_dlsym()(RTLD_NEXT, "__cyg_profile_func_enter");
	*(void **)&next_exit = libc_dlsym()(RTLD_NEXT, "__cyg_profile_func_exit");
	runtime_prepare();
	for (size_t i = 0; i < KIND_COUNT; i++)
		if (environment_get(variables[i]))
			runtime_start_breakpoints();
	errno = error;
}

static cached *cache_slot(const void *address)
{
	return &PEEK(cache)[(uintptr_t)address * 0x9e3779b97f4a7c15 >> (64 - CACHE_BITS)];
}

static __attribute__((noinline)) struct function *look_up(const void *address)
{
	if (!call_state_may_lock())
		return NULL;
	HOLD(LOCK_RECORDS);
	if (!PEEK(cache))
		cache = memory_keep(sizeof(cached) << CACHE_BITS);
	if (!PEEK(cache))
		return NULL;
	struct function *function = function_at(address);
	if (function) {
		function->was_set = true;
		*cache_slot(address) = function;
	}
	return function;
}

/*
 * Finds the stack pointer of the instrumented function's caller, by searching the stack for the
 * return address. Returns `from` if that address is not found.
 */
static uintptr_t stack_of(const uintptr_t *from, const void *caller)
{
	for (size_t i = 0; i < LARGEST_FRAME_WORDS; i++)
		if (processor_is_return_address(from[i], caller))
			return processor_callers_frame(from + i);
	return (uintptr_t)from;
}

EXPORT hook __cyg_profile_func_enter, __cyg_profile_func_exit;

void __cyg_profile_func_enter(void *address, void *caller)
{
	/* pthread_once() could deadlock here: start() calls malloc(), which may be instrumented. */
	static _Atomic bool started;
	if (!LIKELY(PEEK(started)) && activity_now() == IN_PROGRAM &&
	    !atomic_exchange(&started, true))
		start();
	const unsigned kinds = PEEK(kinds_by_address);
	if (kinds)
		fork_notice();
	struct function *function = kinds && cache ? *cache_slot(address) : NULL;
	if (kinds && !(function && function->is.address == address) &&
	    !(function = look_up(address)))
		call_output_lose(call_state_refusal());
	if (function)
		frames_enter(&(struct arrival){function, kinds,
		                               stack_of(__builtin_dwarf_cfa(), caller), caller,
		                               CALLER, false, NULL});
	if (function)
		watch_signals();
	if (next_enter)
		next_enter(address, caller);
}

void __cyg_profile_func_exit(void *address, void *caller)
{
	if (own_calls.state)
		fork_notice();
	struct call_state *thread = own_calls.state && own_calls.state->depth
	                                    ? call_state_begin((uintptr_t)__builtin_dwarf_cfa())
	                                    : NULL;
	for (uint32_t index = thread ? thread->depth : 0; index-- > 0;) {
		const struct frame *frame = call_state_frame(thread, index);
		if (frame->function->is.address == address && frame->caller == caller) {
			frames_leave(thread, index, &(struct gclife_value){0});
			break;
		}
	}
	if (thread)
		call_state_end(thread);
	if (next_exit)
		next_exit(address, caller);
}
