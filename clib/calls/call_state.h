/*
 * The state that each thread keeps for tracing its calls. Other threads may read it under the
 * records lock.
 */
#ifndef GCLIFE_CALL_STATE_H
#define GCLIFE_CALL_STATE_H

#include "base/activity.h"
#include "base/threads.h"
#include "counter_clock.h"
#include "function.h"
#include "objects/log.h"

/* A call that is being timed or traced. */
struct frame {
	struct function *function;
	/* The stack pointer at the call of the function. The calls that it makes lie below this. */
	uintptr_t body;
	const void *caller; /* the function's return address */
	const void *place;  /* under -finstrument-functions, the code that reported the entry */
	size_t extra;       /* the extra stack that tracing uses for the frames up to this one */
	uint32_t serial;
	uint32_t chain; /* how many frames in a row, up to this one, are tail calls or inlined */
	uint8_t tracers, metas;
	bool pending;  /* the function has yet to call itself in order to report its return */
	bool exitless; /* its return will not be reported */
	bool timed, outermost;
	uint8_t results; /* the kinds of breakpoint that want the function's result */
	bool is_bare;    /* see bare_calls.h */
	struct usage start;
	struct usage inner; /* what the finished timed calls within this one have used */
};

enum { STREAM_BYTES = 16 * 1024 };

/*
 * A buffer of packed call records. Only its thread appends to it. Any thread that holds the records
 * lock may send the bytes up to `length`.
 */
struct stream {
	_Atomic uint32_t length;
	uint32_t sent, epoch;
	struct usage last;
	uint8_t bytes[STREAM_BYTES];
};

struct call_state {
	uint32_t id;    /* the owner's thread id, or 0 if there is no owner */
	uint32_t ready; /* functions numbered below this have slots */
	/*
	 * Nonzero while the thread works on this state, so that a signal handler leaves the state
	 * alone. The value is the stack address at which that work began.
	 */
	volatile uintptr_t busy;
	struct region slots, frames;
	uint32_t depth, serial;
	struct counter_clock clock;
	struct usage usage; /* as of the last entry or return */
	_Atomic bool traced, stopped;
	bool hides_tag, tag_was_received;
	struct gclife_token token;
	const struct log_owner *births; /* the thread's `own_log` */
	struct stream stream;
};

extern HIDDEN THREAD_LOCAL struct calls_owner {
	struct call_state *state; /* null until the thread first needs one */
	/* The depth in tracers and debug handlers, whose own calls are not reported. */
	unsigned in_callback;
} own_calls;

#define FOR_EACH_CALL_STATE(item)                                                                  \
	FOR_EACH_THREAD (entry)                                                                    \
		for (struct call_state *item = entry->calls; item; item = NULL)

static inline struct slot *call_state_slot(const struct call_state *thread, uint32_t number)
{
	return (struct slot *)thread->slots.start + number;
}

static inline uint32_t call_state_slot_count(const struct call_state *thread)
{
	return (uint32_t)(thread->slots.size / sizeof(struct slot));
}

static inline struct frame *call_state_frame(const struct call_state *thread, uint32_t index)
{
	return (struct frame *)thread->frames.start + index;
}

/*
 * Returns false if this thread must not take the records lock, because the thread itself or one
 * that a collection has stopped may hold it.
 */
bool call_state_may_lock(void);
/* Returns this thread's state, which it creates if need be, or null. It takes the records lock. */
struct call_state *call_state_adopt(void);
/* Returns the reason why this thread has just been refused its state or the lock. */
enum wire_calls_end call_state_refusal(void);

static inline bool call_state_is_outside_runtime(void)
{
	return activity_now() != IN_RUNTIME && !activity_is_collecting();
}

/*
 * Returns this thread's state, marked busy until call_state_end(). Returns null if the state is
 * already busy or cannot be used here.
 */
static inline struct call_state *call_state_begin(uintptr_t stack)
{
	struct call_state *thread = own_calls.state;
	if (!LIKELY(thread && thread->ready && call_state_is_outside_runtime()))
		thread = call_state_adopt();
	if (!thread || thread->busy)
		return NULL;
	thread->busy = stack;
	atomic_signal_fence(memory_order_seq_cst);
	return thread;
}

static inline void call_state_end(struct call_state *thread)
{
	atomic_signal_fence(memory_order_seq_cst);
	thread->busy = 0;
}

/* Returns true if the thread has a slot for the function `number`, and room for one more frame. */
static inline bool call_state_has_room(const struct call_state *thread, uint32_t number)
{
	return number < thread->ready &&
	       (thread->depth + 1) * sizeof(struct frame) <= thread->frames.size;
}

/* Makes room for that slot and frame, or returns false. It takes the records lock. */
bool call_state_grow(struct call_state *thread, uint32_t number);

/* The remaining functions need the records lock. */

/*
 * Turns tracing on or off for one thread, or for all threads if `id` is 0. Returns false if too
 * many threads would differ from the default.
 */
bool call_state_select(uint32_t id, bool traced);
/* Returns what a thread has used up to this moment. It need not be the calling thread. */
struct usage call_state_usage(const struct call_state *thread);
/* Releases this thread's state as the thread ends. */
void call_state_retire(void);
void call_state_forked(void);

#endif
