#include "stack_bottom.h"

#include "base/mappings.h"
#include "base/process.h"
#include "inspect/languages/language.h"
#include "peek.h"

#include <elf.h>
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

enum { USUAL_STACK_BYTES = 8 << 20 };

extern void *__libc_stack_end;

/* Whether all memory from an address up to a stack's bottom is mapped. */
static bool is_within_stack(uintptr_t address, const void *bottom)
{
	const uintptr_t page = address & -(uintptr_t)getpagesize();
	const int error = errno;
	const bool is_within =
	        page < (uintptr_t)bottom &&
	        (process_is_sandboxed()
	                 ? (uintptr_t)bottom - page < USUAL_STACK_BYTES
	                 : msync((void *)page, (uintptr_t)bottom - page, MS_ASYNC) == 0);
	errno = error;
	return is_within;
}

static void *libgcs_bottom(void)
{
	struct GC_stack_base base;
	libgc.GC_get_my_stackbottom(&base);
	return base.mem_base;
}

uintptr_t stack_bottom(void)
{
	const void *bottom = libgcs_bottom();
	return is_within_stack((uintptr_t)FRAME, bottom) ? (uintptr_t)bottom : 0;
}

static bool has_start(const struct mapping *mapping, void *data)
{
	struct span *stack = data;
	if (!span_contains(mapping->span, (const void *)stack->start))
		return false;
	stack->end = mapping->span.end;
	return true;
}

/*
 * Each fiber's stack is a mapping of its own. The bottom that libgc knows may be another fiber's:
 * it may be left from the previous collection, or a signal may have interrupted a switch.
 */
static struct span fiber_in_use_from(uintptr_t top)
{
	struct span stack = {top, 0};
	if (!mappings_find(has_start, &stack))
		return (struct span){0};
	const void *bottom = libgcs_bottom();
	return span_contains(stack, bottom) ? (struct span){top, (uintptr_t)bottom} : stack;
}

/* After an overflow, the stack pointer lies beyond the stack's last page. */
struct span stack_in_use_from(uintptr_t top)
{
	enum { LARGEST_FRAME = 16 << 20 };
	const uintptr_t farthest = top + LARGEST_FRAME;
	while (top < farthest && !peek(top, &(char){0}, 1))
		top = (top | (PEEK_PAGE - 1)) + 1;
	if (stack_is_told_in_collections())
		return fiber_in_use_from(top);
	const void *bottom = libgcs_bottom();
	if (!is_within_stack(top, bottom))
		bottom = __libc_stack_end;
	return is_within_stack(top, bottom) ? (struct span){top, (uintptr_t)bottom}
	                                    : (struct span){0};
}

struct sound_code stack_sound_code;

/*
 * The runtime contains every language's description, and so also the bytes that identify one.
 * libgc's own callback sets no bottoms, which spares most programs the search.
 */
static bool sets_stack_bottoms(const void *callback)
{
	struct target_module module;
	if (runtime_contains(callback) || libgc_contains(callback) ||
	    !module_describe(callback, &module) ||
	    !language_sets_stack_bottoms(&target_valid_memory, &module))
		return false;
	const struct module_range code =
	        module_segment(&target_valid_memory, &module, PT_LOAD, PF_X);
	uintptr_t none = 0;
	if (atomic_compare_exchange_strong(&stack_sound_code.start, &none, code.start))
		stack_sound_code.size = code.size;
	return true;
}

/* The latest callbacks for other roots that were found to set the bottoms of stacks, and not to. */
static const void *_Atomic known, *_Atomic unknown;

bool stack_is_told_in_collections(void)
{
	const void *push = (const void *)libgc.GC_get_push_other_roots();
	if (push && push != known && push != unknown)
		*(sets_stack_bottoms(push) ? &known : &unknown) = push;
	return push && push == known;
}

void stack_look_for_fibers(void)
{
	if (!known)
		stack_is_told_in_collections();
}

bool stack_was_ever_told_in_collections(void)
{
	return known || stack_is_told_in_collections();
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

/*
 * The program may set the bottom again during a collection. A registered signal stack overrules it.
 */
void stack_bottom_fix(uintptr_t bottom)
{
	enum { FOR_LIBGC = 256 * 1024 };
	const uintptr_t lowest = (uintptr_t)FRAME - FOR_LIBGC;
	stack_bottom_set((void *)bottom);
	if (libgc.GC_register_altstack)
		libgc.GC_register_altstack(NULL, 0, (void *)lowest, bottom - lowest);
}

void *stack_bottom_of_main(void)
{
	return is_within_stack((uintptr_t)FRAME, __libc_stack_end) ? __libc_stack_end : NULL;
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
