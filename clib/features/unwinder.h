/*
 * Walks the stack without frame pointers, at a few nanoseconds a frame.
 *
 * The compiler's unwinder reads the call frame information, which takes a thousand times longer.
 * But at any one return address a frame nearly always has the same size, so we let it walk each
 * frame once and remember that. A stack with a frame of another sort is left to it every time.
 */
#ifndef GCLIFE_UNWINDER_H
#define GCLIFE_UNWINDER_H

#include "objects/stack.h"

/* A rule says how to find a frame's end, and the caller's frame pointer from there. */
enum {
	SIZE_BITS = 12, /* in words; 0 for a frame that ends two words above its frame pointer */
	SAVE_BITS = 3,
	RULE_BITS = SIZE_BITS + SAVE_BITS,
	FIRST_LARGE = 3 << (SIZE_BITS - 2), /* from here on, a size stands for one of those below */
	OUTERMOST = (1 << SIZE_BITS) - 1,
};

/* Of frames with buffers in them. Each is set once. */
extern HIDDEN _Atomic uint32_t unwind_large_sizes[OUTERMOST - FIRST_LARGE];

/* Where the caller's frame pointer is: 1 to 6 for a word that far below the return address. */
enum { POINTER_KEPT = 0, POINTER_UNKNOWN = 7 };

/* A frame as it is when the call that it made returns. */
struct return_frame {
	uintptr_t address;
	const uintptr_t *stack, *pointer;
};

/* From the frame address of a function in the runtime. */
static inline struct return_frame unwind_first_frame(const uintptr_t *own)
{
	return (struct return_frame){own[1], own + 2, (const uintptr_t *)own[0]};
}

/* Goes to the caller's frame, by any rule but the outermost. False if the frame pointer is lost. */
static inline bool unwind_step(struct return_frame *frame, unsigned rule)
{
	const unsigned save = rule & POINTER_UNKNOWN;
	unsigned size = rule >> SAVE_BITS;
	if (!LIKELY(size < FIRST_LARGE))
		size = PEEK(unwind_large_sizes[size - FIRST_LARGE]);
	if (!size && frame->pointer < frame->stack)
		return false;
	frame->stack = size ? frame->stack + size : frame->pointer + 2;
	frame->address = frame->stack[-1];
	if (save != POINTER_KEPT)
		frame->pointer = save == POINTER_UNKNOWN
		                         ? NULL
		                         : (const uintptr_t *)*(frame->stack - 1 - save);
	return true;
}

/* With their return addresses above them, so that threads share them without a lock. May be null.
 */
extern HIDDEN _Atomic uint64_t *unwind_rules;

/* Two slots for each address, so that two hot frames seldom keep evicting each other. */
static inline _Atomic uint64_t *unwind_slots_of(uintptr_t address)
{
	return &unwind_rules[(address * 0x9e3779b97f4a7c15) >> 49 << 1];
}

/* False unless a walk has passed that frame, and it is of a sort that has a rule. */
static inline bool unwind_find_rule(uintptr_t address, unsigned *rule)
{
	_Atomic uint64_t *slots = unwind_rules ? unwind_slots_of(address) : NULL;
	for (size_t i = 0; slots && i < 2; i++) {
		const uint64_t word = PEEK(slots[i]);
		*rule = word & ((1U << RULE_BITS) - 1);
		if (LIKELY(word >> RULE_BITS == address))
			return true;
	}
	return false;
}

/* Of a return address. */
typedef bool unwind_test(uintptr_t address);

/* Before threads use it. Without it every walk is the slow one. */
void unwind_start(void);
/* From the first frame outside gclife and libgc on. */
void unwind_stack(struct stack_capture *capture);
/*
 * The same from the frame address of a caller in the runtime. That spares the frames below it, any
 * of which may lose track of the frame pointer and so force the slow way. `is_last` may be null.
 */
void unwind_stack_from(struct stack_capture *capture, const uintptr_t *own, unwind_test *is_last);
void unwind_forget_all(void);

#endif
