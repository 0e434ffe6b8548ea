#include "machine_frames.h"

#include "unwinder.h"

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
static __attribute__((noinline)) uintptr_t step_slowly(struct frame_walk *walk)
{
	struct return_frame frame = frame_of(walk);
	unsigned rule;
	if (!unwind_find_rule(frame.address, &rule)) {
		if (!walk->is_locked)
			return FRAMES_NEED_LOCK;
		unwind_start();
		unwind_learn_rule(&frame);
		if (!unwind_find_rule(frame.address, &rule))
			return FRAMES_CUT;
	}
	if (unwind_rule_ends(rule))
		return rule >> SAVE_BITS == OUTERMOST ? FRAMES_END : FRAMES_CUT;
	return unwind_step(&frame, rule) ? stand_at(walk, frame) : FRAMES_CUT;
}

uintptr_t machine_frames_step(struct frame_walk *walk)
{
	if (!walk->machine.address)
		return stand_at(walk, unwind_first_frame(walk->frame));
	struct return_frame frame = frame_of(walk);
	unsigned rule;
	if (LIKELY(unwind_find_rule(frame.address, &rule) && rule >> SAVE_BITS < FIRST_LARGE)) {
		const size_t size = rule >> SAVE_BITS;
		const uintptr_t end = size ? (uintptr_t)(frame.stack + size)
		                           : (uintptr_t)frame.pointer + 2 * sizeof(uintptr_t);
		if (LIKELY(end <= frame.readable_end) && unwind_step(&frame, rule))
			return stand_at(walk, frame);
	}
	return step_slowly(walk);
}
