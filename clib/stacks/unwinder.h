/*
 * Walks the stack without frame pointers, at a few nanoseconds a frame.
 *
 * A step by the call frame information (cfi_walk.h) takes a hundred times longer. But for nearly
 * every return address, that information comes down to a short rule, which is cached. A stack with
 * a frame that no rule can describe is walked by the tables every time.
 *
 * Neither walk trusts the stack. A word is read only after base/readable.h has proved it readable,
 * and a walk that cannot go on returns a stack that is marked as cut.
 */
#ifndef GCLIFE_UNWINDER_H
#define GCLIFE_UNWINDER_H

#include "base/readable.h"
#include "objects/stack.h"

/* A rule has two fields: the size of a frame, and where the caller's frame pointer is saved. */
enum {
	SIZE_BITS = 12, /* in words; 0 for a frame that ends two words above its frame pointer */
	SAVE_BITS = 3,
	RULE_BITS = SIZE_BITS + SAVE_BITS,
	FIRST_LARGE = 3 << (SIZE_BITS - 2), /* sizes from here on index unwind_large_sizes */
	/* The last three sizes end a walk. */
	NO_FRAME =
	        /* The word is no return address, so the stack is cut before it. */
	(1 << SIZE_BITS) - 3,
	NO_TABLE,  /* a frame whose caller cannot be found */
	OUTERMOST, /* a frame that has no caller */
};

/* The sizes that do not fit in a rule, such as those of frames with buffers. Each is set once. */
extern HIDDEN _Atomic uint32_t unwind_large_sizes[NO_FRAME - FIRST_LARGE];

/*
 * Values of a rule's second field. 1 to 6 mean that the caller's frame pointer is saved that many
 * words below the return address.
 */
enum { POINTER_KEPT = 0, POINTER_UNKNOWN = 7 };

/* The state of a frame at the moment when the function that it has called returns. */
struct return_frame {
	uintptr_t address;
	const uintptr_t *stack, *pointer;
	uintptr_t readable_end; /* everything from `stack` up to here can be read */
};

/* Returns the caller's frame, given the frame address of a function in the runtime. */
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

/* Whether the `words` words before `end` are readable. They must lie at or above frame->stack. */
static inline bool unwind_can_read(struct return_frame *frame, uintptr_t end, size_t words)
{
	if (LIKELY(end <= frame->readable_end))
		return true;
	const size_t size = words * sizeof(uintptr_t);
	frame->readable_end = readable_around(end - size, size).end;
	return frame->readable_end;
}

static inline __attribute__((always_inline)) void
unwind_move_to(struct return_frame *frame, const uintptr_t *end, unsigned save)
{
	frame->stack = end;
	frame->address = processor_code_address(end[-1]);
	if (save != POINTER_KEPT)
		frame->pointer =
		        save == POINTER_UNKNOWN ? NULL : (const uintptr_t *)*(end - 1 - save);
}

/*
 * Steps to the caller's frame, by a rule that does not end the walk. Returns false if the frame
 * pointer is lost or wrong, or if the frame would end in unreadable memory.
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
	unwind_move_to(frame, (const uintptr_t *)end, save);
	return true;
}

static inline bool unwind_rule_is_usual(uint64_t rule)
{
	return rule < FIRST_LARGE << SAVE_BITS;
}

/* Like unwind_step(), for a usual rule. It makes no call, and fails where that would need one. */
static inline __attribute__((always_inline)) bool unwind_step_quickly(struct return_frame *frame,
                                                                      size_t rule)
{
	const size_t save = rule & POINTER_UNKNOWN, size = rule >> SAVE_BITS;
	const uintptr_t *end = frame->stack + size;
	if (!LIKELY(size)) {
		if (!save || (uintptr_t)frame->pointer < (uintptr_t)frame->stack)
			return false;
		end = frame->pointer + 2;
	}
	if (!LIKELY((uintptr_t)end <= frame->readable_end))
		return false;
	unwind_move_to(frame, end, (unsigned)save);
	return true;
}

/*
 * Each step must wait for the look-up of its rule, which waits for the step before it. But a walk
 * that starts at the same height of the stack mostly meets frames of the same sizes. So the rules
 * are also noted by their frames' places, and the processor runs ahead with those guesses while
 * the look-ups confirm them. A wrong guess costs only time, so the guesses are never cleared.
 */
enum { GUESS_BITS = 16 };
extern HIDDEN _Atomic uint16_t unwind_guesses[1 << GUESS_BITS];

/* Returns `rule`. `own` is the frame address at which the walk began. */
static inline __attribute__((always_inline)) size_t unwind_guess(const struct return_frame *frame,
                                                                 const void *own, size_t rule)
{
	const size_t first = (uintptr_t)own * 0x9e3779b97f4a7c15 >> (64 - GUESS_BITS);
	_Atomic uint16_t *slot = &unwind_guesses[(uint16_t)(first + (uintptr_t)frame->stack / 16)];
	const size_t guess = PEEK(*slot);
	size_t compared = guess;
	__asm__("" : "+r"(compared)); /* or the compiler would return `rule` in both cases */
	if (LIKELY(compared == rule))
		return guess;
	POKE(*slot, (uint16_t)rule);
	return rule;
}

/*
 * The cache of rules, which may be null. Each word has a return address in its high bits and the
 * rule in its low bits, so threads share the cache without a lock.
 */
extern HIDDEN _Atomic uint64_t *unwind_rules;

/* Each address has two slots, so that two frequent frames seldom keep evicting each other. */
static inline size_t unwind_slot_number(uintptr_t address)
{
	return (address * 0x9e3779b97f4a7c15) >> 49 << 1;
}

static inline _Atomic uint64_t *unwind_slots_of(uintptr_t address)
{
	return &unwind_rules[unwind_slot_number(address)];
}

/*
 * Puts a word in one of two slots. It never moves the other slot's word, because the copy could
 * survive another thread's clearing of the table.
 */
void unwind_put_in_pair(_Atomic uint64_t *slots, uint64_t word);

/* Returns false unless an earlier walk has passed this frame and found a rule for it. */
static inline bool unwind_find_rule(uintptr_t address, unsigned *rule)
{
	_Atomic uint64_t *slots = unwind_rules ? unwind_slots_of(address) : NULL;
	for (size_t i = 0; slots && address && i < 2; i++) {
		const uint64_t word = PEEK(slots[i]);
		*rule = word & ((1U << RULE_BITS) - 1);
		if (LIKELY(word >> RULE_BITS == address))
			return true;
	}
	/* Dummy return addresses such as 0 and 0xdeaddeaddeaddead do not fit in the cache. */
	*rule = NO_FRAME << SAVE_BITS;
	return !address || address >> PROCESSOR_ADDRESS_BITS;
}

struct visited_frame {
	uintptr_t address, stack; /* a code address, and the frame's stack pointer */
	bool is_interrupted;      /* by a signal, so that `address` is no return address */
	uint64_t known;           /* a bit for each register whose value in this frame is known */
};

/* Returns whether the walk should go on. */
typedef bool unwind_visitor(const struct visited_frame *frame, void *data);

/*
 * Walks by the tables, from the caller's frame on. Returns true if it reached the outermost frame.
 */
bool unwind_visit(unwind_visitor *visit, void *data);
/* The same for another thread, of which only the instruction and the stack pointer are known. */
bool unwind_visit_from(uintptr_t instruction, uintptr_t stack, unwind_visitor *visit, void *data);

/* Reads the tables for one frame, and caches its rule if it has one. */
void unwind_learn_rule(const struct return_frame *frame);

/* Tests a return address. */
typedef bool unwind_test(uintptr_t address);

/* Creates the cache of rules. Call it before threads use the unwinder, or every walk is slow. */
void unwind_start(void);
/*
 * Captures the stack, starting at the first frame outside gclife and libgc. This is for a stack
 * that is seen once, as at the end of a process. It leaves the cache of rules alone, in which each
 * new rule would cost a forked child a page fault.
 */
void unwind_stack(struct stack_capture *capture);
/*
 * Like unwind_stack(), but uses the cache, and starts from `own`, the frame address of a function
 * in the runtime. This skips the inner frames, any of which may lose track of the frame pointer and
 * so force a walk by the tables. The capture ends at the first frame for which `is_last` holds,
 * unless that is null.
 */
void unwind_stack_from(struct stack_capture *capture, const uintptr_t *own, unwind_test *is_last);
void unwind_forget_all(void);

#endif
