#include "suspended_walk.h"

#include "libgc/libgc.h"
#include "stacks/cfi_walk.h"

enum {
	WORD = sizeof(uintptr_t),
	SEARCHED_WORDS = 256,
	SAVED_WORDS = 8, /* how far before the return address a frame pointer may be saved */
	/* If calls do not push it, this many other registers may be saved after the return address.
	 */
	WORDS_AFTER_RETURN = PROCESSOR_PUSHES_RETURN_ADDRESS ? 0 : 24,
	NEAR_BOTTOM = 256, /* bytes */
};

struct walk {
	struct span stack, proved;
	struct walked_stack *walked;
	size_t *budget;
	struct cfi_frame frame;
	struct cfi cfi;
};

/* Once the array is full, each new frame pushes out the innermost of the outer frames. */
static void add_frame(struct walk *walk, uintptr_t address, uintptr_t place)
{
	struct walked_stack *walked = walk->walked;
	if (libgc_contains((const void *)address) || runtime_contains((const void *)address) ||
	    !span_contains(walk->stack, (const void *)place))
		return;
	if (walked->depth == WALKED_FRAMES) {
		for (size_t i = WIRE_INNER_FRAMES; i + 1 < WALKED_FRAMES; i++) {
			walked->frames[i] = walked->frames[i + 1];
			walked->offsets[i] = walked->offsets[i + 1];
		}
		walked->depth--;
	}
	walked->frames[walked->depth] = address;
	walked->offsets[walked->depth++] = place - walk->stack.start;
}

/* Steps to the caller's frame. Returns the place of its code address, or 0 on failure. */
static uintptr_t step(struct walk *walk, enum cfi_kind kind)
{
	const uintptr_t *stack = &walk->frame.registers[PROCESSOR_STACK_POINTER], before = *stack;
	const struct cfi_row *row = &walk->cfi.row;
	if (kind == CFI_SIGNAL_RETURN)
		return cfi_step_over_signal(&walk->frame, &walk->proved)
		               ? before + PROCESSOR_CONTEXT_AT + PROCESSOR_INSTRUCTION_OFFSET
		               : 0;
	if (kind != CFI_DESCRIBED || !cfi_step(&walk->frame, &walk->cfi, &walk->proved) ||
	    *stack < before)
		return 0;
	/* An address that was in a register gets a place outside the stack, and is left out. */
	return row->places[PROCESSOR_RETURN_ADDRESS] == CFI_AT_OFFSET
	               ? *stack + (uintptr_t)row->operands[PROCESSOR_RETURN_ADDRESS]
	               : walk->stack.end;
}

static bool reaches_bottom(struct walk *walk, uintptr_t place)
{
	const uintptr_t *stack = &walk->frame.registers[PROCESSOR_STACK_POINTER];
	size_t steps = 0;
	walk->walked->depth = 0;
	for (; place && *walk->budget && *stack < walk->stack.end; steps++, --*walk->budget) {
		const enum cfi_kind kind = cfi_examine(&walk->frame, &walk->cfi);
		if (kind == CFI_NO_FRAME)
			break;
		if (kind != CFI_SIGNAL_RETURN)
			add_frame(walk, walk->frame.address, place);
		if (kind == CFI_OUTERMOST)
			return steps > 0;
		place = step(walk, kind);
	}
	return steps > 1 && *stack + NEAR_BOTTOM - walk->stack.end <= (uintptr_t)2 * NEAR_BOTTOM;
}

/* `pointer` is the frame pointer, or 0 if none is tried. */
static bool try_start(struct walk *walk, const uintptr_t *word, const uintptr_t *stack,
                      uintptr_t pointer)
{
	walk->frame =
	        (struct cfi_frame){processor_code_address(*word),
	                           .known = UINT64_C(1) << PROCESSOR_STACK_POINTER |
	                                    (uint64_t)(pointer != 0) << PROCESSOR_FRAME_POINTER};
	walk->frame.registers[PROCESSOR_STACK_POINTER] = (uintptr_t)stack;
	walk->frame.registers[PROCESSOR_FRAME_POINTER] = pointer;
	return reaches_bottom(walk, (uintptr_t)word);
}

static bool try_return_address(struct walk *walk, const uintptr_t *word)
{
	const uintptr_t *top = (const uintptr_t *)walk->stack.start,
	                *end = (const uintptr_t *)walk->stack.end;
	for (const uintptr_t *stack = word + 1;
	     stack <= word + 1 + WORDS_AFTER_RETURN && stack < end; stack++) {
		if (try_start(walk, word, stack, 0))
			return true;
		for (const uintptr_t *saved = stack - 1;
		     saved >= top && saved >= word - SAVED_WORDS; saved--)
			if (*saved >= (uintptr_t)stack && *saved < walk->stack.end &&
			    try_start(walk, word, stack, *saved))
				return true;
	}
	return false;
}

/* The state is static, because the collecting thread may be on a small stack. */
bool suspended_walk(struct span stack, struct walked_stack *walked, size_t *budget)
{
	static struct walk walk;
	walk = (struct walk){.stack = stack, .proved = stack, .walked = walked, .budget = budget};
	const uintptr_t *word = (const uintptr_t *)stack.start;
	for (size_t i = 0; i < SEARCHED_WORDS && (uintptr_t)(word + i) < stack.end && *budget;
	     i++) {
		*budget -= i % SAVED_WORDS == 0;
		if (module_span((const void *)processor_code_address(word[i])).end &&
		    try_return_address(&walk, word + i) && walked->depth)
			return true;
	}
	walked->depth = 0;
	return false;
}

bool suspended_walk_fits(const struct walked_stack *walked, struct span stack)
{
	for (size_t i = 0; i < walked->depth; i++)
		if (processor_code_address(
		            *(const uintptr_t *)(stack.start + walked->offsets[i])) !=
		    walked->frames[i])
			return false;
	return true;
}
