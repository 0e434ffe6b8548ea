#include "unwind_cache.h"

#include "libgc.h"
#include "memory.h"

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

enum { DWARF_RBP = 6 };

static _Atomic uint64_t *rules;

/* A frame as it is when the call that it made returns. */
struct frame {
	uintptr_t address;
	const uintptr_t *stack, *pointer;
};

struct walk {
	uintptr_t *frames;
	uint32_t depth, most;
	struct frame last;
};

void unwind_start(void)
{
#ifdef __x86_64__
	struct region region = {0};
	if (region_reserve(&region, RULE_COUNT * sizeof *rules))
		rules = region.start;
#endif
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

static void learn(const struct frame *frame, const struct frame *caller)
{
	size_t size = (size_t)(caller->stack - frame->stack);
	if (caller->stack <= frame->stack || caller->stack[-1] != caller->address)
		return;
	if (frame->pointer + 2 == caller->stack)
		remember(frame->address, 0, 1);
	/* A frame that realigns the stack has a frame pointer elsewhere, and no fixed size. */
	else if (size < OUTERMOST &&
	         !(frame->pointer >= frame->stack && frame->pointer < caller->stack &&
	           frame->pointer[1] == caller->address))
		remember(frame->address, size, where_pointer_went(frame, caller));
}

static inline void note(struct walk *walk, uintptr_t address)
{
	if (walk->depth ||
	    !(runtime_contains((const void *)address) || libgc_contains((const void *)address)))
		walk->frames[walk->depth++] = address;
}

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *state)
{
	struct walk *walk = state;
	int interrupted = 0; /* by a signal: the frame before this one is the kernel's */
	struct frame frame = {_Unwind_GetIPInfo(context, &interrupted), NULL, NULL};
	if (!frame.address) {
		remember(walk->last.address, OUTERMOST, POINTER_UNKNOWN);
		return _URC_END_OF_STACK;
	}
	if (rules) {
		frame.stack = (const uintptr_t *)_Unwind_GetCFA(context);
		frame.pointer = (const uintptr_t *)_Unwind_GetGR(context, DWARF_RBP);
	}
	if (walk->last.stack && !interrupted)
		learn(&walk->last, &frame);
	walk->last = interrupted ? (struct frame){0} : frame;
	if (walk->depth == walk->most)
		return _URC_END_OF_STACK;
	note(walk, frame.address);
	return _URC_NO_REASON;
}

static bool walk_by_rules(struct walk *walk, struct frame frame)
{
	while (walk->depth < walk->most) {
		_Atomic uint64_t *slots = slots_of(frame.address);
		uint64_t rule = PEEK(slots[0]);
		if (rule >> RULE_BITS != frame.address &&
		    (rule = PEEK(slots[1])) >> RULE_BITS != frame.address)
			return false;
		size_t size = rule >> SAVE_BITS & OUTERMOST;
		unsigned save = rule & POINTER_UNKNOWN;
		note(walk, frame.address);
		if (size == OUTERMOST)
			break;
		if (!size && frame.pointer < frame.stack)
			return false;
		frame.stack = size ? frame.stack + size : frame.pointer + 2;
		frame.address = frame.stack[-1];
		if (save != POINTER_KEPT)
			frame.pointer = save == POINTER_UNKNOWN
			                        ? NULL
			                        : (const uintptr_t *)*(frame.stack - 1 - save);
	}
	return true;
}

__attribute__((noinline)) uint32_t unwind_stack(uintptr_t *frames, uint32_t most)
{
	struct walk walk = {.frames = frames, .most = most};
	const uintptr_t *own = __builtin_frame_address(0);
	if (rules &&
	    walk_by_rules(&walk, (struct frame){own[1], own + 2, (const uintptr_t *)own[0]}))
		return walk.depth;
	int error = errno;
	struct walk slow = {.frames = frames, .most = most};
	_Unwind_Backtrace(visit, &slow);
	errno = error;
	return slow.depth;
}
