/*
 * Each thread's stack of the calls that are being timed or traced.
 *
 * Every entry gets exactly one exit. A frame that a longjmp or an exception skips is ended where
 * the jump lands. If the landing is not seen, the frame is ended as soon as the stack pointer of a
 * later call or return shows that it is gone.
 */
#ifndef GCLIFE_FRAMES_H
#define GCLIFE_FRAMES_H

#include "call_state.h"

/*
 * Waiting for a return uses extra stack, so a loop of tail calls could overflow the stack. Past
 * these limits, a call is reported without waiting for its return.
 */
enum { LONGEST_CHAIN = 64, MOST_EXTRA_STACK = 256 * 1024 };

/* A call, as the called function reports it. */
struct arrival {
	struct function *function;
	unsigned kinds;
	uintptr_t stack; /* the stack pointer of the function's caller */
	const void *caller, *place;
	bool calls_itself; /* the function can call itself in order to report its return */
	const struct gclife_value *arguments;
};

static inline struct frame *frames_top(const struct call_state *thread)
{
	return thread->depth ? call_state_frame(thread, thread->depth - 1) : NULL;
}

/* Returns the ticket by which the topmost frame's return is recognized. There must be a frame. */
static inline uint64_t frames_ticket(const struct call_state *thread)
{
	return (uint64_t)call_state_frame(thread, thread->depth - 1)->serial << 32 | thread->depth;
}

/* Handles a function's entry. Returns a ticket for its return, or 0 if that is not reported. */
uint64_t frames_enter(const struct arrival *arrival);
/*
 * frames_leave() ends the frame at `index` and any above it, and frames_unwind() ends them all. The
 * thread's state must be marked busy.
 */
void frames_leave(struct call_state *thread, uint32_t index, const struct gclife_value *result);
void frames_unwind(struct call_state *thread);

#endif
