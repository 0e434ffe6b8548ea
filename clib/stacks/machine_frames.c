#include "machine_frames.h"

#include "unwinder.h"

/* A deep recursion among frames that are passed would cost time that grows with its square. */
enum { MOST_STEPS = 4000 };

enum test { TEST_NONE, TEST_NOTES, TEST_RANGES };

static inline enum test test_of(const struct frame_filter *filter)
{
	return !filter ? TEST_NONE : filter->notes ? TEST_NOTES : TEST_RANGES;
}

static inline __attribute__((always_inline)) bool
is_accepted(const struct return_frame *frame, const struct frame_filter *filter, enum test test)
{
	if (test != TEST_RANGES)
		return test == TEST_NONE ||
		       call_note_at(filter->notes, (uintptr_t)frame->stack)->return_address ==
		               frame->address;
	bool is_stop = !module_range_has(filter->passed, frame->address);
#pragma GCC unroll 4
	for (size_t i = 0; i < FILTER_STOPS; i++)
		is_stop = is_stop || module_range_has(filter->stops[i], frame->address);
	return is_stop;
}

static inline uintptr_t stand_at(struct frame_walk *walk, struct return_frame frame)
{
	walk->machine = (struct machine_frame){frame.address, (uintptr_t)frame.stack,
	                                       (uintptr_t)frame.pointer, frame.readable_end};
	return LIKELY(frame.address > FRAMES_NEED_LOCK) ? frame.address : FRAMES_CUT;
}

static inline struct return_frame frame_of(const struct frame_walk *walk)
{
	return (struct return_frame){walk->machine.address, (const uintptr_t *)walk->machine.stack,
	                             (const uintptr_t *)walk->machine.pointer,
	                             walk->machine.readable_end};
}

/* A frame that no rule describes, such as that of a signal, cuts the walk. */
static __attribute__((noinline)) uintptr_t step_slowly(struct frame_walk *walk,
                                                       const struct frame_filter *filter, int steps)
{
	struct return_frame frame = frame_of(walk);
	for (unsigned rule; steps > 0; steps--) {
		if (!unwind_find_rule(frame.address, &rule)) {
			if (!walk->is_locked)
				return FRAMES_NEED_LOCK;
			unwind_start();
			unwind_learn_rule(&frame);
			if (!unwind_find_rule(frame.address, &rule))
				break;
		}
		if (rule >> SAVE_BITS == OUTERMOST)
			return FRAMES_END;
		if (unwind_rule_ends(rule) || !unwind_step(&frame, rule))
			break;
		if (is_accepted(&frame, filter, test_of(filter)))
			return stand_at(walk, frame);
	}
	return FRAMES_CUT;
}

static inline __attribute__((always_inline)) bool
step_quickly(struct return_frame *frame, _Atomic uint64_t *rules, const void *own)
{
	_Atomic uint64_t *slots = rules + unwind_slot_number(frame->address);
	const uint64_t wanted = (uint64_t)frame->address << RULE_BITS;
	uint64_t rule = PEEK(slots[0]) ^ wanted;
	return (LIKELY(unwind_rule_is_usual(rule)) ||
	        unwind_rule_is_usual(rule = PEEK(slots[1]) ^ wanted)) &&
	       unwind_step_quickly(frame, unwind_guess(frame, own, rule));
}

/* The fast path makes only a tail call. */
static inline __attribute__((always_inline)) uintptr_t
step(struct frame_walk *walk, const struct frame_filter *filter, enum test test)
{
	_Atomic uint64_t *rules = unwind_rules;
	const void *own = walk->frame;
	const bool is_first = !walk->machine.address;
	struct return_frame frame = is_first ? unwind_first_frame(walk->frame) : frame_of(walk);
	if (is_first && is_accepted(&frame, filter, test))
		return stand_at(walk, frame);
	int steps = MOST_STEPS;
	if (LIKELY(rules))
		for (; steps > 0 && LIKELY(step_quickly(&frame, rules, own)); steps--)
			if (is_accepted(&frame, filter, test))
				return stand_at(walk, frame);
	stand_at(walk, frame);
	return step_slowly(walk, filter, steps);
}

static __attribute__((noinline)) uintptr_t step_to_range(struct frame_walk *walk,
                                                         const struct frame_filter *filter)
{
	return step(walk, filter, TEST_RANGES);
}

static __attribute__((noinline)) uintptr_t step_to_note(struct frame_walk *walk,
                                                        const struct frame_filter *filter)
{
	return step(walk, filter, TEST_NOTES);
}

static __attribute__((noinline)) uintptr_t step_once(struct frame_walk *walk)
{
	return step(walk, NULL, TEST_NONE);
}

uintptr_t machine_frames_step(struct frame_walk *walk, const struct frame_filter *filter)
{
	const enum test test = test_of(filter);
	return test == TEST_NOTES    ? step_to_note(walk, filter)
	       : test == TEST_RANGES ? step_to_range(walk, filter)
	                             : step_once(walk);
}
