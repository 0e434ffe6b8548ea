#include "slot_reader.h"

#include "format/births.h"
#include "live.h"
#include "mirror.h"
#include "peaks.h"
#include "proc.h"
#include "site_packer.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>

struct slot_reader {
	const struct ring_file *file;
	int64_t offset;
	struct ring_slot *slot;
	pid_t pid;
	uint32_t read, turn;
	uint64_t freed_time; /* in the latest RECORD_FREED */
	unsigned flushes_since_closed;
	bool has_started, has_ended, is_damaged;
	struct emitter emitter;
	struct peaks peaks;
	struct mirror mirror;
	struct live *live; /* this and `counted` are null unless the objects are counted */
	struct counted *counted;
	struct site_packer *site_packer; /* may be null */
};

static const struct slot_listener *listener;

void slot_reader_set_listener(const struct slot_listener *new_listener)
{
	listener = new_listener;
}

static bool shares_our_pids(const struct ring_slot *slot)
{
	const uint64_t space = proc_own_pid_space();
	return space && space == slot->pid_space;
}

struct slot_reader *slot_reader_open(const struct ring_file *file, uint32_t index)
{
	struct ring_slot copy;
	const int64_t offset = ring_slot_offset(index);
	ring_file_read(file, offset, &copy, sizeof copy.state);
	struct ring_slot *slot = copy.state == RING_UNUSED
	                                 ? MAP_FAILED
	                                 : mmap(NULL, sizeof *slot, PROT_READ | PROT_WRITE,
	                                        MAP_SHARED, file->descriptor, offset);
	if (slot == MAP_FAILED)
		return NULL;
	struct slot_reader *reader = g_new0(struct slot_reader, 1);
	reader->file = file;
	reader->offset = offset;
	reader->slot = slot;
	reader->pid = shares_our_pids(slot) ? MAX(slot->pid, 0) : 0;
	reader->emitter.recording = file->token;
	reader->emitter.process = slot->identity;
	reader->mirror.names = record_log_new();
	return reader;
}

void slot_reader_count(struct slot_reader *reader, struct live *live)
{
	reader->live = live;
	reader->counted = live_open(live, reader->emitter.process, reader->mirror.names);
}

void slot_reader_pack_sites(struct slot_reader *reader)
{
	reader->site_packer = site_packer_new();
}

pid_t slot_reader_pid(const struct slot_reader *reader)
{
	return reader->pid;
}

/* We cannot look for a process of another pid namespace, so we wait a while after it closes. */
bool slot_reader_is_abandoned(const struct slot_reader *reader)
{
	enum { FLUSHES_IN_USE = 20 };
	return reader->pid ? kill(reader->pid, 0) != 0 && errno == ESRCH
	                   : reader->flushes_since_closed > FLUSHES_IN_USE;
}

/*
 * Whether the record's bytes hold only births, and as many as it says. The packer copies those
 * bytes unread, and one damaged count among them would make a reader refuse the whole trace.
 */
static bool has_sound_births(const struct record *record)
{
	const uint8_t *at = record->bytes, *end = at + record->length;
	uint64_t left = record->births.count, head, count, operand;
	if (left > WIRE_COPY_MAX)
		return false;
	for (; at < end && wire_get(&at, end, &head); left -= count) {
		const uint64_t tag = head % (1 << WIRE_TAG_BITS);
		const bool is_copy = tag == WIRE_CONTROL && head >> WIRE_TAG_BITS == WIRE_COPY;
		count = 1;
		if (is_copy ? !wire_get(&at, end, &count)
		            : tag != WIRE_BIRTH && tag != WIRE_BIRTH_SIZED)
			return false;
		if (count > left || (tag != WIRE_BIRTH && !wire_get(&at, end, &operand)))
			return false;
		if (at == end)
			return count == left;
	}
	return !record->length && !left;
}

/* Decodes a record whose size has been checked. Returns false if its parts do not fit that size. */
static bool unpack(const struct ring_record *head, struct record *record)
{
	const char *at = (const char *)(head + 1), *end = (const char *)head + head->size;
	const size_t numbers = head->numbers * sizeof(uint64_t),
	             bytes = (head->length + 7U) / 8 * 8;
	if (head->kind >= RECORD_KINDS || head->numbers > RECORD_NUMBERS ||
	    head->length > RECORD_BYTES || numbers + bytes > (size_t)(end - at) ||
	    record_is_nit(head->kind))
		return false;
	*record = (struct record){head->kind, head->length, .bytes = at + numbers};
	memcpy(record->numbers, at, numbers);
	at += numbers + bytes;
	for (size_t i = 0; i < RECORD_TEXTS && at < end; i++) {
		record->texts[i] = at;
		if (!(at = memchr(at, 0, (size_t)(end - at))))
			return false;
		at++;
	}
	return record->kind != RECORD_BIRTHS || has_sound_births(record);
}

struct delivery {
	struct slot_reader *reader;
	struct lttng_module *lttng;
};

static void deliver(void *data, const struct record *record)
{
	struct slot_reader *reader = ((struct delivery *)data)->reader;
	struct lttng_module *lttng = ((struct delivery *)data)->lttng;
	mirror_take(&reader->mirror, lttng, &reader->emitter, reader->slot->watcher, record);
	if (reader->live &&
	    live_take(reader->live, reader->counted, record, lttng, &reader->emitter))
		return;
	if (record->kind == RECORD_PROCESS_END)
		peaks_write(&reader->peaks, lttng, &reader->emitter);
	if (record->kind == RECORD_PEAK)
		peaks_add(&reader->peaks, record, lttng, &reader->emitter);
	else
		lttng->write(&reader->emitter, record);
}

static void write_record(struct slot_reader *reader, struct lttng_module *lttng,
                         const struct record *record, uint64_t time)
{
	if (!time)
		time = record->kind == RECORD_BIRTHS  ? record->births.time
		       : record->kind == RECORD_FREED ? record->freed.time
		                                      : 0;
	reader->emitter.time =
	        MAX(reader->emitter.time, MIN(time, (uint64_t)(g_get_monotonic_time() + 1) * 1000));
	if (record->kind == RECORD_FREED)
		reader->freed_time = record->freed.time;
	if (record->kind == RECORD_PROCESS_END)
		reader->has_ended = !(record->process_end.flags & WIRE_END_WITHDRAWN);
	reader->has_started = true;
	if (listener)
		listener->take(reader->emitter.process, reader->pid, record);
	struct delivery delivery = {reader, lttng};
	if (reader->site_packer)
		site_packer_take(reader->site_packer, record, deliver, &delivery);
	else
		deliver(&delivery, record);
}

void slot_reader_add(struct slot_reader *reader, struct lttng_module *lttng,
                     const struct record *record)
{
	write_record(reader, lttng, record, 0);
}

bool slot_reader_has_started(const struct slot_reader *reader)
{
	return reader->has_started;
}

uint32_t slot_reader_index(const struct slot_reader *reader)
{
	return (uint32_t)((reader->offset - RING_HEAD_BYTES) / RING_SLOT_BYTES);
}

/* Writes some of the short frees that begin at `first` as one record, and returns their number. */
static uint32_t write_short_frees(struct slot_reader *reader, struct lttng_module *lttng,
                                  const struct ring_record *first, uint32_t most)
{
	uint64_t runs[2 * LOG_CAPACITY];
	uint32_t count = 0, words = 0;
	for (; count < MIN(most, LOG_CAPACITY) && ring_is_short_free(&first[count]); count++) {
		if (!words || first[count].freed_id != runs[words - 2] + runs[words - 1]) {
			runs[words++] = first[count].freed_id;
			runs[words++] = 0;
		}
		runs[words - 1]++;
	}
	reader->file->head->meter.gone += count;
	write_record(
	        reader, lttng,
	        &RECORD_WITH_BYTES(freed, runs, words * sizeof *runs, .time = reader->freed_time),
	        0);
	return count;
}

/*
 * Writes the records in the next `size` bytes, which must not wrap around the ring's end. Returns
 * less than `size` if it meets a damaged record.
 */
static uint32_t write_stretch(struct slot_reader *reader, struct lttng_module *lttng, uint32_t size)
{
	static uint64_t words[RING_BYTES / sizeof(uint64_t) + sizeof(struct ring_record)];
	const int64_t offset = reader->offset + RING_DATA_AT + reader->read % RING_BYTES;
	ring_file_read(reader->file, offset, words, size);
	for (uint32_t at = 0; at < size;) {
		const struct ring_record *head = (const void *)(words + at / sizeof *words);
		struct record record;
		if (!head->size && (reader->read + size) % RING_BYTES == 0)
			break;
		if (head->size < sizeof *head || head->size % sizeof *words ||
		    head->size > size - at || !unpack(head, &record))
			return at;
		if (ring_is_short_free(head)) {
			at += head->size *
			      write_short_frees(reader, lttng, head, (size - at) / head->size);
			continue;
		}
		if (head->follows_loss)
			lttng->lose(&reader->emitter);
		if (head->follows_loss && reader->live)
			counted_lose(reader->counted);
		write_record(reader, lttng, &record, head->time);
		at += head->size;
	}
	return size;
}

bool slot_reader_read(struct slot_reader *reader, struct lttng_module *lttng)
{
	struct ring_slot *slot = reader->slot;
	const bool is_closed = slot->state == RING_CLOSED;
	const uint32_t written = slot->written;
	reader->is_damaged |= written - reader->read > RING_BYTES || written % sizeof(uint64_t) ||
	                      slot->identity != reader->emitter.process;
	while (!reader->is_damaged && reader->read != written) {
		const uint32_t size =
		        MIN(written - reader->read, RING_BYTES - reader->read % RING_BYTES);
		reader->is_damaged = write_stretch(reader, lttng, size) < size;
		slot->read = reader->read += size;
	}
	slot->read = written; /* even after damage, or the process would wait for room */
	if (atomic_exchange(&slot->is_waiting, 0))
		futex_wake(&slot->read);
	return !is_closed && !reader->is_damaged;
}

static int64_t offset_of_log(const struct slot_reader *reader, uint32_t index)
{
	return reader->offset + RING_LOGS_AT +
	       (int64_t)(index / RING_LOGS_IN_CHUNK) * RING_CHUNK_BYTES +
	       (int64_t)(index % RING_LOGS_IN_CHUNK * sizeof(struct ring_log));
}

/* A copy of a log whose births from `drained` on are not in the ring. */
struct leftover {
	uint32_t index;
	struct ring_log log;
};

/*
 * Each log's count is read before the births that it covers, so those are complete. A process that
 * was killed in mid-drain may have put births in the ring without advancing `drained`.
 */
static GArray *find_leftovers(const struct slot_reader *reader)
{
	GArray *leftovers = g_array_new(FALSE, FALSE, sizeof(struct leftover));
	const uint32_t logs = reader->slot->logs;
	for (uint32_t i = 0; i < MIN(logs, RING_CHUNKS * RING_LOGS_IN_CHUNK); i++) {
		struct leftover leftover = {.index = i};
		struct ring_log *log = &leftover.log;
		const size_t head = offsetof(struct ring_log, thread);
		ring_file_read(reader->file, offset_of_log(reader, i), log, head);
		if (log->count > LOG_CAPACITY || log->drained >= log->count)
			continue;
		ring_file_read(reader->file, offset_of_log(reader, i) + (int64_t)head,
		               (char *)log + head, sizeof *log - head);
		log->tag[WIRE_TEXT_MAX] = 0;
		if (log->sent > log->drained && log->sent_end_id <= reader->emitter.packer.next_id)
			log->drained = MIN(log->sent, log->count);
		g_array_append_val(leftovers, leftover);
	}
	return leftovers;
}

static void write_births(struct slot_reader *reader, struct lttng_module *lttng,
                         const struct ring_log *log, uint32_t first, uint64_t first_id)
{
	uint64_t words[BIRTHS_BYTES / sizeof(uint64_t)];
	const uint32_t count = log->count - first;
	write_record(reader, lttng,
	             &RECORD_WITH_BYTES(births, words,
	                                births_put(words, log->details + first, count, NULL, 0),
	                                .first_id = first_id, .count = count, .thread = log->thread,
	                                .time = log->time, .tag = log->tag),
	             0);
}

/*
 * Writes into each log how many births we take, and their first id, counting from *next_id. If
 * `next_id` is null, it erases those marks again.
 */
static void mark_taken(const struct slot_reader *reader, GArray *leftovers, uint64_t *next_id)
{
	for (unsigned i = 0; i < leftovers->len; i++) {
		struct leftover *leftover = &g_array_index(leftovers, struct leftover, i);
		struct ring_log *log = &leftover->log;
		const size_t from = offsetof(struct ring_log, taken),
		             to = offsetof(struct ring_log, sent);
		log->taken = next_id ? log->count : 0;
		if (next_id) {
			log->taken_first_id = *next_id;
			*next_id += log->count - log->drained;
		}
		ring_file_write(reader->file,
		                offset_of_log(reader, leftover->index) + (int64_t)from,
		                (char *)log + from, to - from);
	}
}

/*
 * Takes the births in the logs, if the process has not drained any since our last call. The marks
 * are written first, and count only if the turn is still unchanged afterwards.
 */
static void take_leftovers(struct slot_reader *reader, struct lttng_module *lttng)
{
	uint32_t turn = reader->slot->turn;
	const bool is_quiet = turn == reader->turn && turn % RING_TURNS == RING_FREE;
	reader->turn = turn;
	if (!is_quiet || !slot_reader_read(reader, lttng) || !reader->has_started ||
	    reader->has_ended)
		return;
	uint64_t next_id = reader->slot->next_id;
	g_autoptr(GArray) leftovers = find_leftovers(reader);
	mark_taken(reader, leftovers, &next_id);
	if (!leftovers->len)
		return;
	if (!atomic_compare_exchange_strong(&reader->slot->turn, &turn, turn + RING_TAKEN)) {
		mark_taken(reader, leftovers, NULL);
		return;
	}
	for (unsigned i = 0; i < leftovers->len; i++) {
		const struct ring_log *log = &g_array_index(leftovers, struct leftover, i).log;
		write_births(reader, lttng, log, log->drained, log->taken_first_id);
	}
}

void slot_reader_flush(struct slot_reader *reader, struct lttng_module *lttng)
{
	reader->flushes_since_closed += reader->slot->state == RING_CLOSED;
	take_leftovers(reader, lttng);
	if (reader->has_started)
		write_record(reader, lttng, &RECORD(flush), 0);
}

/* Writes the births that a killed process left in its logs. */
static void write_leftovers(struct slot_reader *reader, struct lttng_module *lttng)
{
	g_autoptr(GArray) leftovers = find_leftovers(reader);
	for (unsigned i = 0; i < leftovers->len; i++) {
		const struct ring_log *log = &g_array_index(leftovers, struct leftover, i).log;
		const uint32_t first = MAX(log->drained, log->taken);
		if (first < log->count)
			write_births(reader, lttng, log, first,
			             MAX(reader->emitter.packer.next_id, reader->slot->next_id));
	}
}

/* Writes why the process wrote no end. The flag keeps readers from taking this for a real end. */
static void write_fate(struct slot_reader *reader, struct lttng_module *lttng)
{
	const uint32_t fate = reader->slot->fate;
	const uint32_t flags = WIRE_END_WITHDRAWN | (fate ? fate : WIRE_OBSTACLE_KILLED)
	                                                    << WIRE_END_OBSTACLE_SHIFT;
	write_record(reader, lttng, &RECORD(process_end, .flags = flags), 0);
}

void slot_reader_finish(struct slot_reader *reader, struct lttng_module *lttng, bool is_gone)
{
	if (slot_reader_read(reader, lttng) && reader->has_started && !reader->has_ended) {
		if (is_gone) {
			write_leftovers(reader, lttng);
			write_fate(reader, lttng);
		} else {
			take_leftovers(reader, lttng);
		}
	}
	if (reader->has_started)
		write_record(reader, lttng, &RECORD(flush), 0);
	peaks_write(&reader->peaks, lttng, &reader->emitter);
	if (reader->live && reader->is_damaged)
		counted_lose(reader->counted);
	if (reader->live)
		live_close(reader->live, reader->counted);
	if (listener)
		listener->end_process(reader->emitter.process);
	mirror_clear(&reader->mirror);
	site_packer_free(reader->site_packer);
	if (reader->is_damaged || !reader->has_started)
		reader->file->head->missed |=
		        reader->is_damaged ? WIRE_RECORDING_OVERWRITTEN : WIRE_RECORDING_SILENT;
	munmap(reader->slot, sizeof *reader->slot);
	if (is_gone)
		fallocate(reader->file->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
		          reader->offset, RING_SLOT_BYTES);
	g_free(reader);
}
