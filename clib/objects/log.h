/*
 * Each thread's list of newborn objects, which have no ids yet.
 *
 * The owner appends without a lock, and drain.h takes the births out. Under `gclife record`,
 * everything but the addresses lies in the ring, where the recorder can read it.
 */
#ifndef GCLIFE_LOG_H
#define GCLIFE_LOG_H

#include "base/threads.h"
#include "format/ring.h"
#include "headers.h"
#include "ledger.h"
#include "typing.h"

struct log {
	_Atomic uint32_t count;
	uint32_t drained;
	struct ring_log *shared; /* or else `spare` */
	uint32_t summed;         /* into own_log.made */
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

/* How much a thread has allocated. */
struct made {
	uint64_t objects, bytes;
};

extern HIDDEN THREAD_LOCAL struct log_owner {
	/* Births may go straight into the log for as long as `*ticker` equals `tick`. */
	uint64_t tick;
	const _Atomic uint64_t *ticker;
	struct log *log;
	bool sums; /* whether `made` is kept */
	struct made made;
} own_log;
extern HIDDEN const _Atomic uint64_t log_no_ticker; /* it is never 0 */

/* Whether this thread may append without drain_for_room(). */
static inline bool log_is_ready(void)
{
	return LIKELY(own_log.tick == PEEK(*own_log.ticker)) &&
	       LIKELY(PEEK(own_log.log->count) < LOG_CAPACITY);
}

/* Until drain_for_room(), the log is not ready, so the next allocation takes the slow way. */
static inline void log_interrupt(void)
{
	own_log.ticker = &log_no_ticker;
	own_log.tick = 0;
}

/* Only for this thread's own log, while it is ready. */
static inline void log_append(struct log *log, uintptr_t address, detail_t detail)
{
	const uint32_t count = PEEK(log->count);
	struct ring_log *shared = log->shared;
	log->addresses[count] = address;
	shared->details[count] = detail;
	atomic_store_explicit(&log->count, count + 1, memory_order_release);
	atomic_store_explicit(&shared->count, count + 1, memory_order_release);
}

/* The id of this thread, or 0 if it has no log. */
static inline uint32_t log_thread(void)
{
	return own_log.log ? own_log.log->thread : 0;
}

static inline const char *log_tag(void)
{
	return own_log.log ? own_log.log->tag : "";
}

#define FOR_EACH_LOG(item)                                                                         \
	FOR_EACH_THREAD (thread)                                                                   \
		for (struct log *item = thread->log; item; item = NULL)

/* Brings own_log.made up to date. It counts from the call of the second function on. */
void log_sum(void);
void log_begin_summing(void);
/* Call it before a birth or a free is recorded. It waits while the logs are closed. */
void log_await_opening(void);
/*
 * Many objects are freed soon after their birth. If this is one of the last in this thread's log,
 * its address there becomes 0, and the free is written with the birth. Returns false if it is not.
 */
bool log_free(const void *object);

/* The rest need the records lock. */

/* Whether log_free() has ever returned true. */
bool log_has_frees(void);
/* What any thread has made so far. */
struct made log_made_by(const struct log_owner *thread);
/* Gives this thread a log, unless it has one. Returns false without memory. */
bool log_adopt(void);
/* Sets the tag of this thread's log, which must have been drained. A long tag is cut. */
void log_set_tag(const char *tag);
/* Empties this thread's log, which must have been drained, and reads the clock for its next births.
 */
void log_renew(void);
/* How many of a log's births may be drained. */
uint32_t log_published(const struct log *log);
void log_discard_all(void);
/*
 * Closes the logs while the last collection has the world stopped. That collection cannot judge
 * what other threads make afterwards. So those births stay in the logs, and their threads wait.
 */
void log_close(void);
bool log_is_closed(void);
/* Opens them again after the last records, or when those have been withdrawn. */
void log_open(void);
/* In the child of a fork, before it lets go of its parent's part of the ring. */
void log_forked(void);

#endif
