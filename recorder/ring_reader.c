#include "ring_reader.h"

#include "answers.h"
#include "live.h"
#include "memory/sampler.h"
#include "own_lttng.h"
#include "proc.h"
#include "slot_reader.h"

enum {
	WAIT_MS = 10,
	/* Waking us is slow for a process, so after a wake-up we poll quickly for BUSY_US. */
	BUSY_WAIT_MS = 1,
	BUSY_US = 100 * 1000,
	FLUSH_US = 100 * 1000,
	MOST_UNOPENED = 4096,
	/* A slot that is claimed, but not opened within this many flushes, is given up. */
	FLUSHES_TO_OPEN = 600,
};

struct unopened {
	uint32_t index, flushes;
};

struct ring_reader {
	struct ring_file *file;
	struct lttng_module *lttng;
	struct live *live;
	bool keeps_all;
	uint32_t claimed;
	GArray *unopened;
	GPtrArray *slots;
	GMutex slots_lock; /* held to change `slots`, or to read it from another thread */
	struct memory_sampler *sampler;
	GThread *reading, *ticking;
	_Atomic bool stops, all_are_gone;
};

/* If LTTng cannot be loaded, nothing will read the ring, so no process may wait for room. */
static bool load_lttng(struct ring_reader *reader)
{
	struct ring_head *head = reader->file->head;
	if (!reader->lttng && (reader->lttng = own_lttng()))
		reader->lttng->meter = &head->meter;
	if (!reader->lttng)
		head->slots = head->blocks = 0;
	return reader->lttng;
}

static void open_slots(struct ring_reader *reader, bool is_flush)
{
	const uint32_t claimed = reader->file->head->claimed;
	for (; reader->claimed < MIN(claimed, reader->file->slots) &&
	       reader->unopened->len < MOST_UNOPENED;
	     reader->claimed++)
		g_array_append_vals(reader->unopened, &(struct unopened){reader->claimed, 0}, 1);
	for (unsigned i = 0; i < reader->unopened->len && load_lttng(reader);) {
		struct unopened *unopened = &g_array_index(reader->unopened, struct unopened, i);
		struct slot_reader *slot = slot_reader_open(reader->file, unopened->index);
		if (slot && reader->live)
			slot_reader_count(slot, reader->live);
		else if (slot && reader->keeps_all)
			slot_reader_pack_sites(slot);
		g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&reader->slots_lock);
		if (slot)
			g_ptr_array_add(reader->slots, slot);
		if (slot || (unopened->flushes += is_flush) > FLUSHES_TO_OPEN)
			g_array_remove_index(reader->unopened, i);
		else
			i++;
	}
}

/* Writes the process's new records, and then the new samples of its memory. */
static void read_slot(struct ring_reader *reader, struct slot_reader *slot, bool is_final)
{
	slot_reader_read(slot, reader->lttng);
	const bool has_started = slot_reader_has_started(slot);
	g_autoptr(GArray) samples =
	        has_started || is_final
	                ? memory_sampler_fetch(reader->sampler, slot_reader_index(slot), is_final)
	                : NULL;
	for (unsigned i = 0; has_started && samples && i < samples->len; i++) {
		const struct record record =
		        memory_sample_record(&g_array_index(samples, struct memory_sample, i));
		slot_reader_add(slot, reader->lttng, &record);
	}
}

static void flush_slots(struct ring_reader *reader)
{
	for (unsigned i = 0; i < reader->slots->len;) {
		struct slot_reader *slot = reader->slots->pdata[i];
		if (!slot_reader_is_abandoned(slot)) {
			slot_reader_flush(slot, reader->lttng);
			i++;
			continue;
		}
		g_mutex_lock(&reader->slots_lock);
		g_ptr_array_remove_index(reader->slots, i);
		g_mutex_unlock(&reader->slots_lock);
		read_slot(reader, slot, true);
		slot_reader_finish(slot, reader->lttng, true);
	}
}

/*
 * When all processes are gone, we must have seen every slot that was claimed, unless the file ran
 * out of slots. Otherwise the count of claims was overwritten.
 */
static void check_claims(const struct ring_reader *reader)
{
	struct ring_head *head = reader->file->head;
	const bool has_run_out =
	        head->missed & WIRE_RECORDING_NO_SLOT && reader->claimed == reader->file->slots;
	if (reader->all_are_gone && head->claimed != reader->claimed && !has_run_out)
		head->missed |= WIRE_RECORDING_OVERWRITTEN;
}

static void *read_slots(void *data)
{
	struct ring_reader *reader = data;
	struct ring_head *head = reader->file->head;
	ring_file_survive_truncation();
	gint64 flush_at = 0, busy_until = 0;
	uint32_t doorbell = 0;
	for (bool is_last = false; !is_last;) {
		const gint64 now = g_get_monotonic_time();
		const bool is_flush = now >= flush_at;
		busy_until = doorbell == head->doorbell ? busy_until : now + BUSY_US;
		doorbell = head->doorbell;
		is_last = reader->stops;
		open_slots(reader, is_flush);
		for (unsigned i = 0; i < reader->slots->len; i++)
			read_slot(reader, reader->slots->pdata[i], false);
		if (is_flush) {
			flush_slots(reader);
			live_note_flush(reader->live);
			flush_at = g_get_monotonic_time() + FLUSH_US;
		}
		if (!is_last)
			futex_wait(&head->doorbell, doorbell,
			           now < busy_until ? BUSY_WAIT_MS : WAIT_MS);
	}
	for (unsigned i = 0; i < reader->slots->len; i++) {
		struct slot_reader *slot = reader->slots->pdata[i];
		read_slot(reader, slot, true);
		slot_reader_finish(slot, reader->lttng,
		                   reader->all_are_gone || slot_reader_is_abandoned(slot));
	}
	check_claims(reader);
	return NULL;
}

static void *tick(void *data)
{
	struct ring_reader *reader = data;
	ring_file_survive_truncation();
	while (!reader->stops) {
		ticks_step(&reader->file->head->ticks);
		reader->file->head->heartbeat++;
	}
	return NULL;
}

struct ring_reader *ring_reader_start(struct ring_file *file, struct live *live, bool keeps_all)
{
	struct ring_reader *reader = g_new0(struct ring_reader, 1);
	reader->file = file;
	reader->live = live;
	reader->keeps_all = keeps_all;
	reader->unopened = g_array_new(FALSE, FALSE, sizeof(struct unopened));
	reader->slots = g_ptr_array_new();
	/* Processes that never wait would drop records while LTTng loads, so load it now. */
	if (file->slots && !file->head->blocks)
		load_lttng(reader);
	reader->sampler = memory_sampler_start(file);
	reader->reading = g_thread_new("ring", read_slots, reader);
	answers_start(file);
	reader->ticking = g_thread_new("ticks", tick, reader);
	return reader;
}

static bool is_running(pid_t pid)
{
	g_autofree char *status = pid ? proc_read(pid, "status", NULL) : NULL;
	return status && !(strstr(status, "\nState:\tZ") && strstr(status, "\nThreads:\t1\n"));
}

bool ring_reader_has_processes(struct ring_reader *reader)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&reader->slots_lock);
	for (unsigned i = 0; i < reader->slots->len; i++)
		if (is_running(slot_reader_pid(reader->slots->pdata[i])))
			return true;
	return false;
}

void ring_reader_stop(struct ring_reader *reader, bool all_are_gone)
{
	if (!reader)
		return;
	struct ring_head *head = reader->file->head;
	ring_file_survive_truncation();
	memory_sampler_stop(reader->sampler);
	reader->all_are_gone = all_are_gone;
	reader->stops = true;
	head->doorbell++;
	futex_wake(&head->doorbell);
	ticks_watch(&head->ticks);
	g_thread_join(reader->ticking);
	g_thread_join(reader->reading);
	memory_sampler_free(reader->sampler);
	head->blocks = false;
	g_array_unref(reader->unopened);
	g_ptr_array_unref(reader->slots);
	g_free(reader);
}
