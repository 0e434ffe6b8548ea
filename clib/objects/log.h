/*
 * Each thread has a log: a buffer of its newest births, which have no ids yet.
 *
 * The owning thread appends without a lock, and the functions in drain.h take the births out. Under
 * `gclife record`, everything but the addresses lies in the ring, where the recorder can read it.
 */
#ifndef GCLIFE_LOG_H
#define GCLIFE_LOG_H

#include "base/threads.h"
#include "format/ring.h"
#include "format/runtime_view.h"
#include "headers.h"
#include "ledger.h"
#include "thread_name.h"
#include "typing.h"

struct log {
	_Atomic uint32_t count;
	uint32_t drained;
	struct ring_log *shared; /* the part in the ring, or `spare` if there is none */
	uint32_t summed;         /* how many of the births own_log.made includes */
	uint32_t closed_at;      /* the value of `count` at log_close() */
	uint32_t epoch;          /* output_epoch() at the time when `shared` was chosen */
	uint32_t thread;
	bool has_frees; /* log_change() may have been used on this log, and may be at any time */
	uint64_t moving_id; /* of the object that a drain found in GC_realloc(), or 0 */
	uint64_t time;
	char tag[WIRE_TEXT_MAX + 1];
	struct thread_name name;
	struct waiting waiting;
	struct unread newest;
	_Atomic uintptr_t addresses[LOG_CAPACITY];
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
	bool may_free; /* whether log_find_recent() may find a birth */
	bool sums;     /* whether `made` is being counted */
	struct made made;
} own_log;
/* The ticker of an interrupted log. Its value is never 0, so it never equals that log's `tick`. */
extern HIDDEN const _Atomic uint64_t log_no_ticker;

/* Returns true if this thread may append a birth without calling drain_for_room() first. */
static inline bool log_is_ready(void)
{
	return LIKELY(own_log.tick == PEEK(*own_log.ticker)) &&
	       LIKELY(PEEK(own_log.log->count) < LOG_CAPACITY);
}

/* Sends this thread's next allocation down the slow path, which calls drain_for_room(). */
static inline void log_interrupt(void)
{
	own_log.ticker = &log_no_ticker;
	own_log.tick = 0;
}

/* Appends a birth. `log` must be this thread's own, and log_is_ready() must be true. */
static inline void log_append(struct log *log, uintptr_t address, detail_t detail)
{
	const uint32_t count = PEEK(log->count);
	struct ring_log *shared = log->shared;
	POKE(log->addresses[count], address);
	shared->details[count] = detail;
	atomic_store_explicit(&log->count, count + 1, memory_order_release);
	atomic_store_explicit(&shared->count, count + 1, memory_order_release);
}

/*
 * Nearly all objects that are freed or resized at all are so soon after their birth. This returns
 * the object's entry if it is among the last births in this thread's log, and otherwise null.
 */
static inline _Atomic uintptr_t *log_find_recent(const void *object)
{
	enum { LATEST = 16 };
	if (!LIKELY(own_log.may_free && object && own_log.tick == PEEK(*own_log.ticker)))
		return NULL;
	struct log *log = own_log.log;
	const uint32_t count = PEEK(log->count);
	_Atomic uintptr_t *entry = &log->addresses[count];
	for (_Atomic uintptr_t *last = entry - (count < LATEST ? count : LATEST); entry > last;)
		if (PEEK(*--entry) == (uintptr_t)object)
			return entry;
	return NULL;
}

/*
 * Changes such an entry to 0 for a free, or to a result of view_with_change(). The change is then
 * written together with the birth. Returns false if the caller must record it instead.
 *
 * It needs no lock. A drain, by another thread or by a signal handler, exchanges each entry that it
 * takes for 0. So either the drain finds the change, or this function finds that the birth is gone.
 */
static inline bool log_change(_Atomic uintptr_t *entry, uintptr_t from, uintptr_t to)
{
	return entry && atomic_compare_exchange_strong(entry, &from, to);
}

static inline bool log_free(const void *object)
{
	return log_change(log_find_recent(object), (uintptr_t)object, 0);
}

/* Returns the id of this thread, or 0 if it has no log. */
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

/* Brings own_log.made up to date. */
void log_sum(void);
/* Starts counting this thread's allocations in own_log.made. */
void log_begin_summing(void);
/* Waits while another thread has closed the logs. Call this before recording a birth or a free. */
void log_await_opening(void);
/* The remaining functions need the records lock. */

/* Lets this thread use log_change() from now on, if that is possible. Returns whether it is. */
bool log_allow_frees(void);

/* Births that are being drained. Positions count from the first of them. */
struct taken {
	const uintptr_t *addresses; /* 0 for a freed object; one may have the flag LEDGER_MOVING */
	const detail_t *details;
	size_t count;
	const struct change {
		uint16_t position, size; /* the size may be VIEW_CHANGE_UNDER_WAY */
	} * changes;
	size_t change_count;
};

/* Takes the births from `first` to `end` out of a log. They are valid until the next call. */
struct taken log_take(struct log *log, uint32_t first, uint32_t end);
/* Returns how much the given thread has allocated so far. */
struct made log_made_by(const struct log_owner *thread);
/* Gives this thread a log, unless it has one. Returns false if memory ran out. */
bool log_adopt(void);
/* Sets the tag of this thread's log, which must have been drained. A long tag is truncated. */
void log_set_tag(const char *tag);
/*
 * Empties this thread's log, which must have been drained, and reads the clock for the births that
 * follow.
 */
void log_renew(void);
/* Brings the trace up to date with the name of the log's thread, which must still exist. */
void log_write_name(struct log *log);
/* Returns the position up to which the log may be drained. */
uint32_t log_published(const struct log *log);
/* Drops the births in all logs without recording them. */
void log_discard_all(void);
/*
 * Closes the logs. Call this while the last collection has the world stopped. That collection
 * cannot tell whether objects that other threads allocate afterwards are alive. So their births
 * stay in the logs, and those threads wait in log_await_opening().
 */
void log_close(void);
bool log_is_closed(void);
/* Reopens the logs, after the process's last records have been written or withdrawn. */
void log_open(void);
/* Call this in the child of a fork, before the child unmaps its parent's slot of the ring. */
void log_forked(void);

#endif
