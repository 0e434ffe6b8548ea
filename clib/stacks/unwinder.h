/*
 * Walks the stack without frame pointers, at a few nanoseconds a frame.
 *
 * A step by the call frame information (cfi_walk.h) takes a hundred times longer. But for nearly
 * every return address, that information comes down to a short rule, which is kept. A stack with a
 * frame of another sort is walked by the tables every time.
 *
 * Neither way trusts the stack. A word is read only where base/readable.h has proved that it can
 * be, and a walk that can go no further gives a stack that is marked as cut.
 */
#ifndef GCLIFE_UNWINDER_H
#define GCLIFE_UNWINDER_H

#include "base/readable.h"
#include "objects/stack.h"

/* A rule says how to find a frame's end, and the caller's frame pointer from there. */
enum {
	SIZE_BITS = 12, /* in words; 0 for a frame that ends two words above its frame pointer */
	SAVE_BITS = 3,
	RULE_BITS = SIZE_BITS + SAVE_BITS,
	FIRST_LARGE = 3 << (SIZE_BITS - 2), /* from here on, a size stands for one of those below */
	/* The last three sizes end a walk. */
	NO_FRAME =
	        (1 << SIZE_BITS) - 3, /* a word that no call has left; the stack is cut before it */
	NO_TABLE,                     /* a frame whose caller cannot be found */
	OUTERMOST,                    /* a frame that has no caller */
};

/* Of frames with buffers in them. Each is set once. */
extern HIDDEN _Atomic uint32_t unwind_large_sizes[NO_FRAME - FIRST_LARGE];

/* Where the caller's frame pointer is: 1 to 6 for a word that far below the return address. */
enum { POINTER_KEPT = 0, POINTER_UNKNOWN = 7 };

/* A frame as it is when the call that it made returns. */
struct return_frame {
	uintptr_t address;
	const uintptr_t *stack, *pointer;
	uintptr_t readable_end; /* everything from `stack` up to here can be read */
};

/* From the frame address of a function in the runtime. */
static inline struct return_frame unwind_first_frame(const uintptr_t *own)
{
	return (struct return_frame){processor_code_address(own[1]), own + 2,
	                             (const uintptr_t *)own[0],
	                             readable_end_after((uintptr_t)(own + 2))};
}

static inline bool unwind_rule_ends(unsigned rule)
{
	return rule >= NO_FRAME << SAVE_BITS;
}

/* Whether so many words before `end` can be read. They must lie at or above frame->stack. */
static inline bool unwind_can_read(struct return_frame *frame, uintptr_t end, size_t words)
{
	if (LIKELY(end <= frame->readable_end))
		return true;
	const size_t size = words * sizeof(uintptr_t);
	frame->readable_end = readable_around(end - size, size).end;
	return frame->readable_end;
}

/*
 * Goes to the caller's frame, by a rule that does not end the walk. False if the frame pointer is
 * lost or wrong, or the frame would end in memory that cannot be read.
 */
static inline __attribute__((always_inline)) bool unwind_step(struct return_frame *frame,
                                                              unsigned rule)
{
	const unsigned save = rule & POINTER_UNKNOWN;
	size_t size = rule >> SAVE_BITS;
	if (!LIKELY(size < FIRST_LARGE))
		size = PEEK(unwind_large_sizes[size - FIRST_LARGE]);
	const uintptr_t end = size ? (uintptr_t)(frame->stack + size)
	                           : (uintptr_t)frame->pointer + 2 * sizeof(uintptr_t);
	if ((!size && end < (uintptr_t)(frame->stack + 2)) ||
	    !unwind_can_read(frame, end, 1 + save % POINTER_UNKNOWN))
		return false;
	frame->stack = (const uintptr_t *)end;
	frame->address = processor_code_address(frame->stack[-1]);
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

/*
 * Puts a word in one of two slots. It never moves the other, because a copy could outlive the
 * clearing of the table by another thread.
 */
void unwind_put_in_pair(_Atomic uint64_t *slots, uint64_t word);

/* False unless a walk has passed that frame, and it is of a sort that has a rule. */
static inline bool unwind_find_rule(uintptr_t address, unsigned *rule)
{
	_Atomic uint64_t *slots = unwind_rules ? unwind_slots_of(address) : NULL;
	for (size_t i = 0; slots && address && i < 2; i++) {
		const uint64_t word = PEEK(slots[i]);
		*rule = word & ((1U << RULE_BITS) - 1);
		if (LIKELY(word >> RULE_BITS == address))
			return true;
	}
	/* The commonest dummies, 0 and the likes of 0xdeaddeaddeaddead, do not fit in the table. */
	*rule = NO_FRAME << SAVE_BITS;
	return !address || address >> PROCESSOR_ADDRESS_BITS;
}

struct visited_frame {
	uintptr_t address, stack; /* the second is where the frame begins */
	bool is_interrupted;      /* by a signal, so that `address` is no return address */
};

/* Says whether the walk goes on. */
typedef bool unwind_visitor(const struct visited_frame *frame, void *data);

/* Walks by the tables, from the caller's frame on. True if it has reached the outermost frame. */
bool unwind_visit(unwind_visitor *visit, void *data);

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
