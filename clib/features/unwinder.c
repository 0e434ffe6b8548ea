#include "unwinder.h"

#include "base/memory.h"
#include "libgc/libgc.h"

#include <errno.h>
#include <unwind.h>

_Atomic uint64_t *unwind_rules;
_Atomic uint32_t unwind_large_sizes[OUTERMOST - FIRST_LARGE];
enum { RULE_COUNT = 1 << 16, MAX_SAVED_REGISTERS = 6 };

struct walk {
	struct stack_capture *capture;
	unwind_test *is_last; /* may be null */
	bool has_stopped;
	struct return_frame last;
};

void unwind_start(void)
{
	struct region region = {0};
	if (!unwind_rules && region_reserve(&region, RULE_COUNT * sizeof *unwind_rules))
		unwind_rules = region.start;
}

void unwind_forget_all(void)
{
	for (size_t i = 0; unwind_rules && i < RULE_COUNT; i++)
		if (PEEK(unwind_rules[i]))
			POKE(unwind_rules[i], 0);
}

static void remember(uintptr_t address, size_t size, unsigned save)
{
	if (!unwind_rules || address >> (64 - RULE_BITS))
		return;
	_Atomic uint64_t *slots = unwind_slots_of(address);
	if (PEEK(slots[0]) >> RULE_BITS != address)
		POKE(slots[1], PEEK(slots[0]));
	POKE(slots[0], (uint64_t)address << RULE_BITS | size << SAVE_BITS | save);
}

/* As a rule has it, or OUTERMOST if it cannot. */
static size_t code_for(size_t size)
{
	if (size < FIRST_LARGE)
		return size;
	for (size_t code = FIRST_LARGE; code < OUTERMOST && size <= UINT32_MAX; code++) {
		uint32_t known = 0;
		if (atomic_compare_exchange_strong(&unwind_large_sizes[code - FIRST_LARGE], &known,
		                                   (uint32_t)size) ||
		    known == size) {
			atomic_thread_fence(memory_order_release);
			return code;
		}
	}
	return OUTERMOST;
}

/* Only a value that is in exactly one place says where it will be next time. */
static unsigned where_pointer_went(const struct return_frame *frame,
                                   const struct return_frame *caller)
{
	unsigned found = frame->pointer == caller->pointer, save = POINTER_KEPT;
	const uintptr_t *word = caller->stack - 2;
	for (unsigned i = 1; i <= MAX_SAVED_REGISTERS && word >= frame->stack; i++, word--)
		if (*word == (uintptr_t)caller->pointer && !found++)
			save = i;
	/* Saved and then left alone, it is as good as kept, but only if it is a real pointer. */
	bool is_frame_pointer =
	        caller->pointer >= caller->stack && caller->pointer - caller->stack < OUTERMOST;
	return found == 1 || (found && is_frame_pointer && save == POINTER_KEPT) ? save
	                                                                         : POINTER_UNKNOWN;
}

static void learn(const struct return_frame *frame, const struct return_frame *caller)
{
	size_t size = (size_t)(caller->stack - frame->stack);
	if (!PROCESSOR_PUSHES_RETURN_ADDRESS && frame->pointer >= frame->stack &&
	    frame->pointer < caller->stack - 1 && frame->pointer[0] == (uintptr_t)caller->pointer &&
	    frame->pointer[1] == caller->address)
		remember(frame->address, 0, 1);
	if (!PROCESSOR_PUSHES_RETURN_ADDRESS || caller->stack <= frame->stack ||
	    caller->stack[-1] != caller->address)
		return;
	if (frame->pointer + 2 == caller->stack) {
		remember(frame->address, 0, 1);
		return;
	}
	/* A frame that realigns the stack keeps a copy of the return address by its frame pointer.
	 */
	bool realigns = frame->pointer >= frame->stack && frame->pointer < caller->stack - 1 &&
	                frame->pointer[1] == caller->address;
	if (!realigns && (size = code_for(size)) != OUTERMOST)
		remember(frame->address, size, where_pointer_went(frame, caller));
}

/* Says whether the walk goes on. */
static inline bool note(struct walk *walk, const struct return_frame *frame)
{
	struct stack_capture *capture = walk->capture;
	if (!capture->depth && (runtime_contains((const void *)frame->address) ||
	                        libgc_contains((const void *)frame->address)))
		return true;
	capture->frames[capture->depth++] = frame->address;
	return capture->depth < MAX_STACK_DEPTH &&
	       !(walk->is_last && walk->is_last(frame->address));
}

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *state)
{
	struct walk *walk = state;
	int interrupted = 0; /* by a signal: the frame before this one is the kernel's */
	struct return_frame frame = {_Unwind_GetIPInfo(context, &interrupted), NULL, NULL};
	if (!frame.address)
		return _URC_END_OF_STACK;
	if (unwind_rules) {
		frame.stack = (const uintptr_t *)_Unwind_GetCFA(context);
		frame.pointer = (const uintptr_t *)_Unwind_GetGR(context, PROCESSOR_FRAME_POINTER);
	}
	if (walk->last.address && !interrupted && walk->last.stack)
		learn(&walk->last, &frame);
	walk->last = interrupted ? (struct return_frame){.address = frame.address} : frame;
	if (interrupted && !walk->capture->interrupted)
		walk->capture->interrupted = walk->capture->depth;
	walk->has_stopped = !note(walk, &frame);
	return walk->has_stopped ? _URC_END_OF_STACK : _URC_NO_REASON;
}

static bool walk_by_rules(struct walk *walk, struct return_frame frame)
{
	for (unsigned rule; note(walk, &frame);) {
		if (!unwind_find_rule(frame.address, &rule))
			return false;
		if (rule >> SAVE_BITS == OUTERMOST)
			break;
		if (!unwind_step(&frame, rule))
			return false;
	}
	return true;
}

void unwind_stack_from(struct stack_capture *capture, const uintptr_t *own, unwind_test *is_last)
{
	struct walk walk = {capture, is_last, .has_stopped = false};
	capture->depth = capture->interrupted = 0;
	if (unwind_rules && walk_by_rules(&walk, unwind_first_frame(own)))
		return;
	const int error = errno;
	capture->depth = capture->interrupted = 0;
	_Unwind_Backtrace(visit, &walk);
	if (!walk.has_stopped && walk.last.stack) /* the first function, or code without tables */
		remember(walk.last.address, OUTERMOST, POINTER_UNKNOWN);
	errno = error;
}

__attribute__((noinline)) void unwind_stack(struct stack_capture *capture)
{
	unwind_stack_from(capture, __builtin_frame_address(0), NULL);
	__asm__ volatile(""); /* no tail call, which would give up that frame */
}
