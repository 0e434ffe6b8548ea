/* What each thread keeps for its calls. Others read it under the records lock. */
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
	uintptr_t body;     /* the stack pointer of the callers of its code; calls lie below */
	const void *caller; /* where that code returns to */
	const void *place;  /* under -finstrument-functions, where the entry was reported */
	size_t extra;       /* how much stack the frames up to here have added */
	uint32_t serial;
	uint32_t chain; /* how many frames in a row, up to this, were tail calls or inlined */
	uint8_t tracers, metas;
	bool pending;  /* the function has yet to call itself */
	bool exitless; /* its return will not be reported */
	bool timed, outermost;
	uint8_t results; /* the kinds that want it */
	bool is_bare;    /* see bare_calls.h */
	struct usage start;
	struct usage inner; /* of the timed calls below it that have ended */
};

enum { STREAM_BYTES = 16 * 1024 };

/* Packed records. The owner appends, and anyone with the lock may send what is published. */
struct stream {
	_Atomic uint32_t length;
	uint32_t sent, epoch;
	struct usage last;
	uint8_t bytes[STREAM_BYTES];
};

struct call_state {
	uint32_t id;    /* 0 while it has no owner */
	uint32_t ready; /* functions numbered below this have slots */
	/* Where on its stack the thread is at work on this. A signal handler keeps out. */
	volatile uintptr_t busy;
	struct region slots, frames;
	uint32_t depth, serial;
	struct counter_clock clock;
	struct usage usage; /* at the last entry or exit */
	_Atomic bool traced, stopped;
	bool hides_tag, tag_was_received;
	struct gclife_token token;
	const struct log_owner *births; /* the thread's `own_log` */
	struct stream stream;
};

extern HIDDEN THREAD_LOCAL struct calls_owner {
	struct call_state *state; /* null until the thread first needs one */
	unsigned in_callback; /* depth in tracers and handlers, whose own calls are not reported */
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

/* False where the records lock may be held by this thread, or by one that is stopped. */
bool call_state_may_lock(void);
struct call_state *call_state_adopt(void);
/* Why this thread has just been refused its state, or the lock. */
enum wire_calls_end call_state_refusal(void);

static inline bool call_state_is_outside_runtime(void)
{
	return activity_now() != IN_RUNTIME && !activity_is_collecting();
}

/* This thread's, marked busy until call_state_end(). Null if it cannot be had here. */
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

/* For a function's slot and one more frame. */
static inline bool call_state_has_room(const struct call_state *thread, uint32_t number)
{
	return number < thread->ready &&
	       (thread->depth + 1) * sizeof(struct frame) <= thread->frames.size;
}

/* Makes that room. */
bool call_state_grow(struct call_state *thread, uint32_t number);

/* The rest need the records lock. */

/* For one thread, or with 0 for all. False when too many differ from the rest. */
bool call_state_select(uint32_t id, bool traced);
/* Of any thread, up to this moment. */
struct usage call_state_usage(const struct call_state *thread);
/* As this thread ends. */
void call_state_retire(void);
void call_state_forked(void);

#endif
