/*
 * Each thread's list of newborn objects.
 *
 * The owner appends without a lock. Any thread that holds the records lock may drain what has been
 * published: it numbers the objects, enters them in the ledger and writes their births.
 */
#ifndef GCLIFE_LOG_H
#define GCLIFE_LOG_H

#include "runtime.h"
#include "wire.h"

enum { LOG_CAPACITY = 512 };

struct birth {
	uintptr_t address;
	detail_t detail;
};

/* Who made some births, and when. */
struct maker {
	uint32_t thread;
	uint64_t time;
	const char *tag;
};

struct log {
	_Atomic uint32_t count;
	uint32_t drained;
	uint32_t thread; /* 0 while it has no owner */
	uint64_t time;   /* one clock reading, which its births share */
	struct log *next;
	struct birth births[LOG_CAPACITY];
	char tag[WIRE_TEXT_MAX + 1]; /* of the births that have not been drained */
	uint32_t summed;             /* into self.made */
};

/* Only the owner, and only while there is room. */
static inline void log_append(struct log *log, uintptr_t address, detail_t detail)
{
	uint32_t count = PEEK(log->count);
	log->births[count] = (struct birth){address, detail};
	atomic_store_explicit(&log->count, count + 1, memory_order_release);
}

/* Brings self.made up to date. It counts from when self.sums is set. */
void log_sum(void);

/* The rest need the records lock. */

/* Sets this thread's tag, which is cut to fit. False without memory. */
bool log_put_tag(const char *tag);

/* Makes room in this thread's log, under a fresh clock reading. False without memory. */
bool log_prepare(void);
/* For a signal handler that may have interrupted log_append(): a birth that passes the log by. */
void log_bypass(const struct birth *birth);
void log_drain(struct log *log);
void log_drain_all(void);
void log_discard_all(void);
/* In the child of a fork, which has one thread, under a new id. */
void log_disown_others(void);

#endif
