#include "log.h"

#include "base/lock.h"
#include "base/settings.h"
#include "site.h"
#include "trace/output.h"
#include "trace/ring_writer.h"
#include "trace/ticker.h"
#include "tracking.h"
#include "turn.h"

#include <errno.h>
#include <unistd.h>

const _Atomic uint64_t log_no_ticker = 1;
THREAD_LOCAL struct log_owner own_log = {.ticker = &log_no_ticker};

static _Atomic uint32_t is_closed;
static THREAD_LOCAL bool was_closed_here;

static struct made made_until(const struct log_owner *thread, uint32_t count)
{
	struct made made = thread->made;
	for (uint32_t i = thread->log->summed; thread->sums && i < count; i++) {
		made.objects++;
		made.bytes += detail_size(thread->log->shared->details[i]);
	}
	return made;
}

struct made log_made_by(const struct log_owner *thread)
{
	return thread->log ? made_until(thread, thread->log->count) : thread->made;
}

void log_sum(void)
{
	if (!own_log.log)
		return;
	const uint32_t count = PEEK(own_log.log->count);
	own_log.made = made_until(&own_log, count);
	own_log.log->summed = count;
}

void log_begin_summing(void)
{
	log_sum();
	own_log.sums = true;
}

/* Plain events, samples and births that wait for their types all need the object's address. */
bool log_allow_frees(void)
{
	struct log *log = own_log.log;
	own_log.may_free = log && tracking_kinds() == KIND_PACKED && !settings.sample &&
	                   !site_any_has_many_types();
	if (own_log.may_free && !log->has_frees) {
		for (uint32_t i = 0; i < log->drained; i++)
			POKE(log->addresses[i], 0);
		log->has_frees = true;
	}
	return own_log.may_free;
}

static void take_changes(struct taken *taken, volatile uintptr_t *addresses)
{
	static struct change changes[LOG_CAPACITY];
	taken->changes = changes;
	for (size_t i = 0; i < taken->count; i++) {
		const uintptr_t entry = addresses[i];
		if (!(entry & VIEW_HAS_CHANGE))
			continue;
		const size_t size = view_change_of(entry);
		changes[taken->change_count++] = (struct change){(uint16_t)i, (uint16_t)size};
		addresses[i] = view_without_change(entry) |
		               (size == VIEW_CHANGE_UNDER_WAY ? LEDGER_MOVING : 0);
	}
}

/* The owner cannot interrupt itself, so only another thread needs an atomic exchange. */
struct taken log_take(struct log *log, uint32_t first, uint32_t end)
{
	static volatile uintptr_t copies[LOG_CAPACITY];
	struct taken taken = {(const uintptr_t *)log->addresses + first,
	                      log->shared->details + first, end - first, NULL, 0};
	if (!log->has_frees)
		return taken;
	uintptr_t all = 0;
	for (uint32_t i = first; log != own_log.log && i < end; i++)
		all |= copies[i] = atomic_exchange(&log->addresses[i], 0);
	for (uint32_t i = first; log == own_log.log && i < end; i++) {
		all |= copies[i] = PEEK(log->addresses[i]);
		POKE(log->addresses[i], 0);
	}
	taken.addresses = (const uintptr_t *)copies + first;
	if (all & VIEW_HAS_CHANGE)
		take_changes(&taken, copies + first);
	return taken;
}

uint32_t log_published(const struct log *log)
{
	return is_closed && !(was_closed_here && log == own_log.log)
	               ? log->closed_at
	               : atomic_load_explicit(&log->count, memory_order_acquire);
}

void log_close(void)
{
	FOR_EACH_LOG (log)
		log->closed_at = log->count;
	is_closed = was_closed_here = true;
}

bool log_is_closed(void)
{
	return is_closed;
}

void log_open(void)
{
	was_closed_here = false;
	if (atomic_exchange(&is_closed, false))
		futex_wake(&is_closed);
}

void log_await_opening(void)
{
	enum { WAIT_MS = 500 };
	while (PEEK(is_closed) && !was_closed_here && !lock_is_held()) {
		const int error = errno;
		futex_wait(&is_closed, true, WAIT_MS);
		errno = error;
	}
}

void log_discard_all(void)
{
	FOR_EACH_LOG (log) {
		const uint32_t count = log->count;
		log_take(log, log->drained, count);
		log->shared->drained = log->drained = count;
		log->waiting.tried = log->waiting.count = 0;
		log->newest.is_set = false;
	}
}

bool log_adopt(void)
{
	if (own_log.log)
		return true;
	struct thread *thread = threads_join();
	if (thread && !thread->log && (thread->log = memory_keep(sizeof *thread->log)))
		thread->log->shared = &thread->log->spare;
	struct log *log = own_log.log = thread ? thread->log : NULL;
	if (log) {
		log->thread = thread->id;
		log->summed = PEEK(log->count);
		*log->tag = 0;
		log->name = (struct thread_name){0};
	}
	own_log.may_free = false;
	return log;
}

void log_set_tag(const char *tag)
{
	struct log *log = own_log.log;
	const size_t length = utf8_length_within(tag, WIRE_TEXT_MAX);
	memmove(log->tag, tag, length);
	log->tag[length] = 0;
	memcpy(log->shared->tag, log->tag, length + 1);
}

void log_renew(void)
{
	struct log *log = own_log.log;
	own_log.ticker = &provider_ticks()->count;
	own_log.tick = ticker_watch();
	if (own_log.may_free)
		log_allow_frees();
	if (log->epoch != output_epoch()) {
		log->epoch = output_epoch();
		log->name = (struct thread_name){0};
		struct ring_log *in_ring = ring_add_log();
		log->shared = in_ring ? in_ring : &log->spare;
	}
	log->drained = log->summed = log->closed_at = 0;
	POKE(log->count, 0);
	turn_empty_log(log->shared);
	log->shared->thread = log->thread;
	log->shared->time = log->time = clock_now();
	(void)stpcpy(log->shared->tag, log->tag);
	thread_name_update_if_old(&log->name, log->thread, log->time);
}

void log_write_name(struct log *log)
{
	if (log->epoch == output_epoch())
		thread_name_update(&log->name, log->thread, clock_now());
}

void log_forked(void)
{
	if (own_log.log) {
		own_log.log->summed = own_log.log->count;
		own_log.log->thread = (uint32_t)gettid();
	}
	log_interrupt();
	log_open();
	FOR_EACH_LOG (log) {
		log->shared = &log->spare;
		log->drained = log->count;
		log->waiting.tried = log->waiting.count = 0;
		log->newest.is_set = false;
	}
}
