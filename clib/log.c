#include "log.h"

#include "ledger.h"
#include "lock.h"
#include "memory.h"
#include "output.h"
#include "recording.h"
#include "ticker.h"

#include <pthread.h>
#include <unistd.h>

static struct log *logs;
static pthread_key_t farewell;

/* A later destructor that allocates adopts a log again, and so comes back here. */
static void retire(void *log)
{
	HOLD(LOCK_RECORDS);
	log_drain(log);
	self.log->thread = 0;
	self.log = NULL;
	self.tick = 0;
}

static struct log *adopt(void)
{
	if (!logs && pthread_key_create(&farewell, retire) != 0)
		return NULL;
	struct log *log = logs;
	while (log && log->thread)
		log = log->next;
	if (!log && (log = memory_keep(sizeof *log))) {
		log->next = logs;
		logs = log;
	}
	if (log) {
		log->thread = (uint32_t)gettid();
		pthread_setspecific(farewell, log);
	}
	return log;
}

bool log_prepare(void)
{
	if (!self.log && !(self.log = adopt()))
		return false;
	struct log *log = self.log;
	if (self.tick == PEEK(ticker_ticks) && PEEK(log->count) < self.limit)
		return true;
	if (PEEK(log->count) + 1 + BIRTHS_PER_CLOCK_READING > LOG_CAPACITY) {
		log_drain(log);
		log->drained = 0;
		POKE(log->count, 0);
	}
	self.tick = ticker_watch();
	log_append(log, 0, clock_now());
	self.limit = PEEK(log->count) + BIRTHS_PER_CLOCK_READING;
	return true;
}

static void hand_over(const struct log *log, const struct birth *births, size_t count)
{
	uint64_t first_id = ledger_next_id();
	if (ledger_add(births, count))
		output_births(births, count, first_id, log->thread, log->time);
	else
		recording_lose(count);
}

void log_drain(struct log *log)
{
	const struct birth *next = log->births + log->drained;
	log->drained = atomic_load_explicit(&log->count, memory_order_acquire);
	const struct birth *end = log->births + log->drained;
	while (next < end && recording.kinds) {
		const struct birth *first = next;
		while (next < end && next->address)
			next++;
		if (next > first)
			hand_over(log, first, (size_t)(next - first));
		if (next < end)
			log->time = next++->detail;
	}
}

void log_drain_all(void)
{
	for (struct log *log = logs; log; log = log->next)
		log_drain(log);
}

void log_discard_all(void)
{
	for (struct log *log = logs; log; log = log->next)
		log->drained = atomic_load(&log->count);
}

void log_disown_others(void)
{
	for (struct log *log = logs; log; log = log->next)
		log->thread = log == self.log ? (uint32_t)gettid() : 0;
}
