/*
 * Each thread's list of newborn objects.
 *
 * The owner appends without a lock. Any thread that holds the records lock may drain what has been
 * published: it numbers the objects, enters them in the ledger and writes their births. Under
 * `gclife record` all but the addresses lie in the ring, where the recorder can finish them.
 */
#ifndef GCLIFE_LOG_H
#define GCLIFE_LOG_H

#include "format/ring.h"
#include "headers.h"
#include "ledger.h"
#include "typing.h"

struct log {
	_Atomic uint32_t count;
	uint32_t drained;
	struct ring_log *shared; /* or else `spare` */
	uint32_t summed;         /* into self.made */
	uint32_t closed_at;      /* its count at log_close() */
	uint32_t epoch;          /* of the output, when `shared` was chosen */
	uint32_t thread;
	uint64_t time;
	char tag[WIRE_TEXT_MAX + 1];
	struct waiting waiting;
	struct unread newest;
	uintptr_t addresses[LOG_CAPACITY];
	struct ring_log spare;
};

/* Whether this thread may append without log_prepare(). */
static inline bool log_is_ready(void)
{
	return LIKELY(self.tick == PEEK(*self.ticker)) &&
	       LIKELY(PEEK(self.log->count) < LOG_CAPACITY);
}

/* Until log_prepare(), so that the hook takes the long way. */
static inline void log_interrupt(void)
{
	self.ticker = &thread_no_ticker;
	self.tick = 0;
}

static inline void log_append(uintptr_t address, detail_t detail)
{
	struct log *log = self.log;
	const uint32_t count = PEEK(log->count);
	struct ring_log *shared = log->shared;
	log->addresses[count] = address;
	shared->details[count] = detail;
	atomic_store_explicit(&log->count, count + 1, memory_order_release);
	atomic_store_explicit(&shared->count, count + 1, memory_order_release);
}

static inline const char *log_tag(void)
{
	return self.log ? self.log->tag : "";
}

/* Brings self.made up to date. It counts from when self.sums is set. */
void log_sum(void);

/* Before a birth or a free is recorded. See log_close(). */
void log_await_opening(void);

/*
 * Many objects are freed soon after their birth. If this is one of the last in this thread's log,
 * it loses its address there, and its free is written with its birth. False if not.
 */
bool log_free(const void *object);

/* The rest need the records lock. */

/* What any thread has made so far. */
struct made log_made_by(const struct thread_state *thread);
/* Sets this thread's tag, which is cut to fit. False without memory. */
bool log_put_tag(const char *tag);
/* Makes room in this thread's log, under a fresh clock reading. False without memory. */
bool log_prepare(void);
/* For a signal handler that may have interrupted log_append(): a birth that passes the log by. */
void log_bypass(uintptr_t address, detail_t detail);
void log_drain_own(void);
void log_drain_all(void);
/* The same, and the births that are due stop waiting for their types. */
void log_drain_due(struct deadline deadline);
/* Before a birth that needs a type is appended: the recorder could not give it one. */
void log_withhold(void);
void log_discard_all(void);
/* As ledger_find(), for an object that may still be in a log. */
uintptr_t *log_find(const void *object);
/*
 * While the last collection has the world stopped. What other threads make from here on it cannot
 * judge, so that stays in their logs, and they wait once those are full or their clocks run out.
 */
void log_close(void);
/* After the last records, or when they have been withdrawn. */
void log_open(void);
/* As this thread ends. */
void log_retire(void);
/* In the child of a fork, before it lets go of its parent's part of the ring. */
void log_forked(void);

#endif
