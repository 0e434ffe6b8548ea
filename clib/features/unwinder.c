#include "unwinder.h"

#include "base/memory.h"
#include "libgc/libgc.h"

#include <errno.h>
#include <unwind.h>

/*
 * A rule is one word, so that threads share them without a lock: the return address, then how to
 * find the frame's end and the caller's frame pointer from there.
 */
enum {
	RULE_COUNT = 1 << 16,
	SIZE_BITS = 14, /* in words; 0 for a frame that ends two words above its frame pointer */
	SAVE_BITS = 3,
	RULE_BITS = SIZE_BITS + SAVE_BITS,
	OUTERMOST = (1 << SIZE_BITS) - 1,
};

/* Where the caller's frame pointer is: 1 to 6 for a word that far below the return address. */
enum { POINTER_KEPT = 0, MAX_SAVED_REGISTERS = 6, POINTER_UNKNOWN = 7 };

static _Atomic uint64_t *rules;

/* A frame as it is when the call that it made returns. */
struct frame {
	uintptr_t address;
	const uintptr_t *stack, *pointer;
};

struct walk {
	struct stack_capture *capture;
	const uintptr_t *first; /* the stack of the first frame that was kept */
	struct frame last;
};

void unwind_start(void)
{
	struct region region = {0};
	if (PROCESSOR_PUSHES_RETURN_ADDRESS && region_reserve(&region, RULE_COUNT * sizeof *rules))
		rules = region.start;
}

void unwind_forget_all(void)
{
	for (size_t i = 0; rules && i < RULE_COUNT; i++)
		if (PEEK(rules[i]))
			POKE(rules[i], 0);
}

/* Two slots for each address, so that two hot frames seldom keep evicting each other. */
static _Atomic uint64_t *slots_of(uintptr_t address)
{
	return &rules[(address * 0x9e3779b97f4a7c15) >> 49 << 1];
}

static void remember(uintptr_t address, size_t size, unsigned save)
{
	if (!rules || address >> (64 - RULE_BITS))
		return;
	_Atomic uint64_t *slots = slots_of(address);
	if (PEEK(slots[0]) >> RULE_BITS != address)
		POKE(slots[1], PEEK(slots[0]));
	POKE(slots[0], (uint64_t)address << RULE_BITS | size << SAVE_BITS | save);
}

/* Only a value that is in exactly one place says where it will be next time. */
static unsigned where_pointer_went(const struct frame *frame, const struct frame *caller)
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

/* Says whether the frame has a fixed size. */
static bool learn(const struct frame *frame, const struct frame *caller)
{
	size_t size = (size_t)(caller->stack - frame->stack);
	if (caller->stack <= frame->stack || caller->stack[-1] != caller->address)
		return false;
	if (frame->pointer + 2 == caller->stack) {
		remember(frame->address, 0, 1);
		return false;
	}
	/* A frame that realigns the stack keeps a copy of the return address by its frame pointer.
	 */
	bool realigns = frame->pointer >= frame->stack && frame->pointer < caller->stack - 1 &&
	                frame->pointer[1] == caller->address;
	if (size >= OUTERMOST || realigns)
		return false;
	remember(frame->address, size, where_pointer_went(frame, caller));
	return true;
}

static inline void note(struct walk *walk, const struct frame *frame)
{
	struct stack_capture *capture = walk->capture;
	if (!capture->depth) {
		if (runtime_contains((const void *)frame->address) ||
		    libgc_contains((const void *)frame->address))
			return;
		walk->first = frame->stack;
		capture->rigid = rules != NULL;
	} else if (frame->stack - walk->first > UINT16_MAX) {
		capture->rigid = false;
	}
	capture->slots[capture->depth] = (uint16_t)(frame->stack - walk->first);
	capture->frames[capture->depth++] = frame->address;
}

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *state)
{
	struct walk *walk = state;
	int interrupted = 0; /* by a signal: the frame before this one is the kernel's */
	struct frame frame = {_Unwind_GetIPInfo(context, &interrupted), NULL, NULL};
	if (!frame.address) {
		if (walk->last.stack)
			remember(walk->last.address, OUTERMOST, POINTER_UNKNOWN);
		return _URC_END_OF_STACK;
	}
	if (rules) {
		frame.stack = (const uintptr_t *)_Unwind_GetCFA(context);
		frame.pointer = (const uintptr_t *)_Unwind_GetGR(context, PROCESSOR_FRAME_POINTER);
	}
	if (walk->last.address && (interrupted || !walk->last.stack || !learn(&walk->last, &frame)))
		walk->capture->rigid = false;
	walk->last = interrupted ? (struct frame){.address = frame.address} : frame;
	if (walk->capture->depth == MAX_STACK_DEPTH)
		return _URC_END_OF_STACK;
	if (interrupted && !walk->capture->interrupted)
		walk->capture->interrupted = walk->capture->depth;
	note(walk, &frame);
	return _URC_NO_REASON;
}

static bool walk_by_rules(struct walk *walk, struct frame frame)
{
	while (walk->capture->depth < MAX_STACK_DEPTH) {
		_Atomic uint64_t *slots = slots_of(frame.address);
		uint64_t rule = PEEK(slots[0]);
		if (rule >> RULE_BITS != frame.address &&
		    (rule = PEEK(slots[1])) >> RULE_BITS != frame.address)
			return false;
		size_t size = rule >> SAVE_BITS & OUTERMOST;
		unsigned save = rule & POINTER_UNKNOWN;
		note(walk, &frame);
		if (size == OUTERMOST)
			break;
		if (!size && frame.pointer < frame.stack)
			return false;
		walk->capture->rigid &= size != 0;
		frame.stack = size ? frame.stack + size : frame.pointer + 2;
		frame.address = frame.stack[-1];
		if (save != POINTER_KEPT)
			frame.pointer = save == POINTER_UNKNOWN
			                        ? NULL
			                        : (const uintptr_t *)*(frame.stack - 1 - save);
	}
	return true;
}

void unwind_stack_from(struct stack_capture *capture, const uintptr_t *own)
{
	capture->depth = capture->interrupted = capture->rigid = 0;
	if (rules && walk_by_rules(&(struct walk){.capture = capture},
	                           (struct frame){own[1], own + 2, (const uintptr_t *)own[0]}))
		return;
	int error = errno;
	capture->depth = capture->interrupted = capture->rigid = 0;
	_Unwind_Backtrace(visit, &(struct walk){.capture = capture});
	errno = error;
}

__attribute__((noinline)) void unwind_stack(struct stack_capture *capture)
{
	unwind_stack_from(capture, __builtin_frame_address(0));
	__asm__ volatile(""); /* no tail call, which would give up that frame */
}
