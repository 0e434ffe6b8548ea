/*
 * Each thread's stack of the calls that are being timed or traced.
 *
 * Every entry gets one exit. A frame that a longjmp or an exception has passed over ends where that
 * lands, or else as soon as a later call or return shows by its stack pointer that it is gone.
 */
#ifndef GCLIFE_FRAMES_H
#define GCLIFE_FRAMES_H

#include "call_state.h"

/* Waiting for a return takes stack, which a loop of tail calls does not have. */
enum { LONGEST_CHAIN = 64, MOST_EXTRA_STACK = 256 * 1024 };

/* A call, as the function reports it. */
struct arrival {
	struct function *function;
	unsigned kinds;
	uintptr_t stack; /* its caller's stack pointer */
	const void *caller, *place;
	bool calls_itself; /* to report its return */
	const struct gclife_value *arguments;
};

static inline struct frame *frames_top(const struct call_state *thread)
{
	return thread->depth ? call_state_frame(thread, thread->depth - 1) : NULL;
}

/* For the return of the topmost frame, of which there must be one. */
static inline uint64_t frames_ticket(const struct call_state *thread)
{
	return (uint64_t)call_state_frame(thread, thread->depth - 1)->serial << 32 | thread->depth;
}

/* Gives a ticket for the return, or 0 if that is not to be reported. */
uint64_t frames_enter(const struct arrival *arrival);
/* Ends the frame at this index, and any above it. The thread must be busy. */
void frames_leave(struct call_state *thread, uint32_t index, const struct gclife_value *result);
void frames_unwind(struct call_state *thread);

#endif
