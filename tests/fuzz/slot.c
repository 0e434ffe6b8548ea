/*
 * The reader of a slot, against a process that writes records and also overwrites any part of the
 * slot. The reader must not crash, must pass on only records that keep to their bounds, must never
 * leave the process waiting for room, and must report no damage where there was none.
 */
#include "fuzz.h"

#include "format/births.h"
#include "tests/unit/fake_ring.h"

enum { LOGS = 3, WORDS = 6 };

static volatile uint64_t sum;

/* Reads all that LTTng would, so that a sanitizer sees any overrun. */
static bool check(struct emitter *emitter, const struct record *record)
{
	g_assert(record->kind < RECORD_KINDS && !record_is_nit(record->kind));
	g_assert(record->length <= RECORD_BYTES);
	for (size_t i = 0; i * sizeof(uint64_t) < record->length; i++)
		sum += ((const uint64_t *)record->bytes)[i];
	for (size_t i = 0; i < RECORD_TEXTS; i++)
		sum += record->texts[i] ? strlen(record->texts[i]) : 0;
	g_assert(emitter->time <= (uint64_t)(g_get_monotonic_time() + 1) * 1000);
	fake_ring_pack(emitter, record);
	g_assert(emitter->packer.length <= sizeof emitter->packer.words);
	return true;
}

static void ignore_loss(G_GNUC_UNUSED struct emitter *emitter)
{
}

/* Most numbers are small, and some are at the edge of their range. */
static uint64_t take_number(struct input *input)
{
	const uint64_t byte = take_bytes(input, 1);
	return byte < 200 ? byte % 8 : byte < 230 ? 200 - byte : take_bytes(input, 8);
}

static struct ring_record *put_record(struct fake_ring *ring, struct input *input)
{
	static uint64_t words[RECORD_BYTES / sizeof(uint64_t)];
	struct record record = {.kind = (enum record_kind)take_below(input, RECORD_KINDS),
	                        .bytes = words};
	const size_t length = take_below(input, 64);
	record.kind = record_is_nit(record.kind) ? RECORD_PEAK : record.kind;
	record.length =
	        (uint32_t)(length <= WORDS * sizeof *words ? length : RECORD_BYTES - length % 8);
	record.numbers[take_below(input, 4)] = take_number(input);
	record.texts[length % RECORD_TEXTS] = "text";
	memset(words, 0, WORDS * sizeof *words);
	words[length % WORDS] = take_number(input);
	if (record.kind == RECORD_BIRTHS) {
		const detail_t details[] = {words[0], words[1], words[0], words[1], words[0]};
		record.births.count = length % (G_N_ELEMENTS(details) + 1);
		record.length = births_put(words, details, record.births.count, NULL, 0);
	}
	return fake_ring_put(ring, &record);
}

static void overwrite(void *start, size_t size, struct input *input)
{
	((uint32_t *)start)[take_below(input, size / sizeof(uint32_t))] =
	        (uint32_t)take_number(input);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input input = {data, data + size};
	struct lttng_module lttng = {.write = check, .lose = ignore_loss};
	struct fake_ring *ring = fake_ring_new();
	struct slot_reader *reader = slot_reader_open(&ring->file, 0);
	bool may_be_damaged = false;
	ring->slot->logs = LOGS;
	fake_ring_put(ring, &RECORD(process_start));
	while (input.at < input.end) {
		const size_t action = take_below(&input, 16);
		struct ring_log *log = &ring->logs[take_below(&input, LOGS)];
		may_be_damaged |= action < 2;
		if (action == 0) {
			struct ring_record *head = put_record(ring, &input);
			overwrite(head, size % 3 ? sizeof *head : MIN(head->size, 256), &input);
		} else if (action == 1) {
			overwrite(ring->slot, sizeof *ring->slot, &input);
		} else if (action < 4) {
			overwrite(log, offsetof(struct ring_log, tag), &input);
		} else if (action == 4) {
			memset(log->tag, (int)take_bytes(&input, 1), sizeof log->tag);
			log->count = (uint32_t)take_below(&input, LOG_CAPACITY + 2);
			for (size_t i = 0; i < LOG_CAPACITY; i++)
				log->details[i] = ~(detail_t)0 - i * log->count;
		} else if (action == 5) {
			ring->slot->watcher = take_below(&input, 3);
		} else if (action < 8) {
			slot_reader_flush(reader, &lttng);
		} else {
			put_record(ring, &input);
		}
		slot_reader_read(reader, &lttng);
		g_assert(ring->slot->read == ring->slot->written);
		ring->slot->written &= ~7U; /* the fake writer needs that much order */
	}
	slot_reader_finish(reader, &lttng, size % 2);
	g_assert(may_be_damaged || !ring->head.missed);
	fake_ring_free(ring);
	return 0;
}
