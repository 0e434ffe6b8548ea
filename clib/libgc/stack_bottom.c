#include "stack_bottom.h"

#include "base/process.h"

#include <sys/mman.h>
#include <unistd.h>

enum { USUAL_STACK_BYTES = 8 << 20 };

extern void *__libc_stack_end;

static bool ends_this_stack(const void *bottom)
{
	const uintptr_t here = (uintptr_t)&bottom & -(uintptr_t)getpagesize();
	return here < (uintptr_t)bottom &&
	       (process_is_sandboxed()
	                ? (uintptr_t)bottom - here < USUAL_STACK_BYTES
	                : msync((void *)here, (uintptr_t)bottom - here, MS_ASYNC) == 0);
}

uintptr_t stack_bottom(void)
{
	struct GC_stack_base base;
	libgc.GC_get_my_stackbottom(&base);
	return ends_this_stack(base.mem_base) ? (uintptr_t)base.mem_base : 0;
}

static void *set(void *base)
{
	libgc.GC_set_stackbottom(NULL, base);
	return NULL;
}

void stack_bottom_set(void *bottom)
{
	libgc.GC_call_with_alloc_lock(set, &(struct GC_stack_base){.mem_base = bottom});
}

void *stack_bottom_of_main(void)
{
	return ends_this_stack(__libc_stack_end) ? __libc_stack_end : NULL;
}

static THREAD_LOCAL uintptr_t own_frames_end;

void stack_skip_frames_below(const void *address)
{
	own_frames_end = (uintptr_t)address;
}

bool stack_is_innermost(const void *address)
{
	enum { NEAR = 4096 };
	return (uintptr_t)address - ((uintptr_t)__builtin_frame_address(0) - NEAR) < 2 * NEAR;
}

void *stack_without_own_frames(void *start, void *end)
{
	if ((uintptr_t)start >= own_frames_end ||
	    (!stack_is_innermost(start) && start < __builtin_frame_address(0)))
		return start;
	return (uintptr_t)end < own_frames_end ? end : (void *)own_frames_end;
}
