#include "log.h"

#include "ledger.h"
#include "lock.h"
#include "output.h"
#include "own_memory.h"
#include "recording.h"
#include "ticker.h"

#include <pthread.h>
#include <unistd.h>

static struct log *logs;
static pthread_key_t farewell;

void log_sum(void)
{
	struct log *log = self.log;
	if (!log)
		return;
	const uint32_t count = PEEK(log->count);
	for (uint32_t i = log->summed; self.sums && i < count; i++) {
		self.made.objects++;
		self.made.bytes += detail_size(log->births[i].detail);
	}
	log->summed = count;
}

/* A later destructor that allocates adopts a log again, and so comes back here. */
static void retire(void *log)
{
	HOLD(LOCK_RECORDS);
	log_sum();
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
		log->summed = PEEK(log->count);
		*log->tag = 0;
		pthread_setspecific(farewell, log);
	}
	return log;
}

bool log_put_tag(const char *tag)
{
	if (!self.log && !(self.log = adopt()))
		return false;
	log_drain(self.log);
	const size_t length = utf8_length_within(tag, WIRE_TEXT_MAX);
	memmove(self.log->tag, tag, length);
	self.log->tag[length] = 0;
	return true;
}

bool log_prepare(void)
{
	if (!self.log && !(self.log = adopt()))
		return false;
	struct log *log = self.log;
	if (self.tick == PEEK(ticker_ticks) && PEEK(log->count) < LOG_CAPACITY)
		return true;
	log_sum();
	log_drain(log);
	log->drained = log->summed = 0;
	POKE(log->count, 0);
	self.tick = ticker_watch();
	log->time = clock_now();
	return true;
}

static void hand_over(const struct maker *maker, const struct birth *births, size_t count)
{
	uint64_t first_id = ledger_next_id();
	if (ledger_add(births, count))
		output_births(births, count, first_id, maker);
	else
		recording_lose(count);
}

void log_bypass(const struct birth *birth)
{
	const struct maker maker = {(uint32_t)gettid(), clock_now(), self.log ? self.log->tag : ""};
	if (recording.kinds)
		hand_over(&maker, birth, 1);
}

void log_drain(struct log *log)
{
	const uint32_t first = log->drained;
	log->drained = atomic_load_explicit(&log->count, memory_order_acquire);
	if (log->drained > first && recording.kinds)
		hand_over(&(struct maker){log->thread, log->time, log->tag}, log->births + first,
		          log->drained - first);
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
