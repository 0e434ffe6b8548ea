/* The recorder's reader of one slot. tests/turns has the races between it and the process. */
#include "suites.h"

#include "fake_ring.h"
#include "format/heap_wire.h"
#include "recorder/kept_record.h"

enum { FIRST_ID = 100, WATCHER = 77 };

static struct fake_ring *ring;
static struct slot_reader *reader;
static GPtrArray *written, *mirrored; /* of records, without the flushes */
static unsigned losses;

static bool keep(struct emitter *emitter, const struct record *record)
{
	fake_ring_pack(emitter, record);
	if (record->kind != RECORD_FLUSH)
		g_ptr_array_add(emitter->recording == WATCHER ? mirrored : written,
		                kept_record(record));
	return true;
}

static void count_loss(G_GNUC_UNUSED struct emitter *emitter)
{
	losses++;
}

static struct lttng_module lttng = {.write = keep, .lose = count_loss};

static void open_slot(void)
{
	ring = fake_ring_new();
	written = g_ptr_array_new_with_free_func(g_free);
	mirrored = g_ptr_array_new_with_free_func(g_free);
	ring->slot->next_id = FIRST_ID;
	reader = slot_reader_open(&ring->file, 0);
}

static void start_process(void)
{
	open_slot();
	fake_ring_put(ring, &RECORD(process_start, .first_id = FIRST_ID));
	ck_assert(slot_reader_read(reader, &lttng));
	g_ptr_array_set_size(written, 0);
}

static const struct record *nth(const GPtrArray *records, unsigned index, enum record_kind kind)
{
	ck_assert_uint_lt(index, records->len);
	const struct record *record = records->pdata[index];
	ck_assert_str_eq(record_name(record->kind), record_name(kind));
	return record;
}

START_TEST(records_come_out_as_they_went_in_while_the_ring_wraps)
{
	g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
	static uint8_t bytes[RECORD_BYTES];
	for (size_t i = 0; i < sizeof bytes; i++)
		bytes[i] = (uint8_t)g_rand_int(random);
	start_process();
	for (unsigned id = 0; ring->slot->written < 3 * RING_BYTES; id++) {
		g_autofree char *type = g_strnfill(below(random, 300), 't');
		const unsigned length = below(random, RECORD_BYTES + 1);
		fake_ring_put(ring, &RECORD_WITH_BYTES(site, bytes, length, .site_id = id,
		                                       .type = type, .source = "last"));
		ck_assert(slot_reader_read(reader, &lttng));
		const struct record *record = nth(written, id, RECORD_SITE);
		ck_assert(record->site.site_id == id && record->length == length &&
		          written->len == id + 1);
		ck_assert(memcmp(record->bytes, bytes, length) == 0);
		ck_assert_str_eq(record->site.type, type);
		ck_assert_str_eq(record->site.source, "last");
		ck_assert_uint_eq(ring->slot->read, ring->slot->written);
	}
}
END_TEST

START_TEST(short_frees_become_runs_with_the_time_of_the_last_long_one)
{
	static const uint64_t ids[] = {8, 9, 10, 4}, runs[] = {8, 3, 4, 1};
	start_process();
	fake_ring_put(ring, &RECORD_WITH_BYTES(freed, ((uint64_t[]){7, 1}), 16, .time = 55));
	for (size_t i = 0; i < G_N_ELEMENTS(ids); i++) {
		struct ring_record *head = (void *)(ring->data + ring->slot->written);
		*head = (struct ring_record){sizeof *head, .kind = RECORD_FREED,
		                             .freed_id = ids[i]};
		ring->slot->written += sizeof *head;
	}
	fake_ring_put(ring, &RECORD(resized, .id = 5, .size = 6));
	ck_assert(slot_reader_read(reader, &lttng));
	const struct record *freed = nth(written, 1, RECORD_FREED);
	ck_assert(freed->freed.time == 55 && freed->length == sizeof runs);
	ck_assert_mem_eq(freed->bytes, runs, sizeof runs);
	ck_assert_uint_eq(nth(written, 2, RECORD_RESIZED)->resized.id, 5);
	ck_assert_uint_eq(ring->head.meter.gone, G_N_ELEMENTS(ids));
}
END_TEST

enum damage {
	TINY_SIZE,
	ODD_SIZE,
	LONG_SIZE,
	BAD_KIND,
	MANY_NUMBERS,
	LONG_BYTES,
	ENDLESS_TEXT,
	FAR_POSITION,
	ODD_POSITION,
	OTHER_IDENTITY,
	DAMAGES
};

static void damage(enum damage damage, struct ring_record *head)
{
	const size_t fixed = sizeof *head + RECORD_NUMBERS * sizeof(uint64_t);
	switch (damage) {
	case TINY_SIZE:
		head->size = 8;
		break;
	case ODD_SIZE:
		head->size -= 1;
		break;
	case LONG_SIZE:
		head->size += 4096;
		break;
	case BAD_KIND:
		head->kind = RECORD_KINDS;
		break;
	case MANY_NUMBERS:
		head->numbers = RECORD_NUMBERS + 1;
		break;
	case LONG_BYTES:
		head->length = 1024;
		break;
	case ENDLESS_TEXT:
		memset((char *)head + fixed, 'x', head->size - fixed);
		break;
	case FAR_POSITION:
		ring->slot->written += RING_BYTES;
		break;
	case ODD_POSITION:
		ring->slot->written += 1;
		break;
	default:
		ring->slot->identity++;
	}
}

START_TEST(a_damaged_slot_is_given_up_and_reported)
{
	start_process();
	damage((enum damage)_i, fake_ring_put(ring, &RECORD(note, .text = "damaged")));
	ck_assert(!slot_reader_read(reader, &lttng));
	fake_ring_put(ring, &RECORD(note, .text = "sound"));
	ck_assert(!slot_reader_read(reader, &lttng));
	ck_assert_msg(ring->slot->read == ring->slot->written, "the process would wait for room");
	slot_reader_finish(reader, &lttng, true);
	ck_assert_uint_eq(written->len, 0);
	ck_assert_uint_eq(ring->head.missed, WIRE_RECORDING_OVERWRITTEN);
}
END_TEST

START_TEST(births_that_disagree_with_their_count_are_damage)
{
	enum {
		COPY = WIRE_COPY << WIRE_TAG_BITS | WIRE_CONTROL,
		REPEAT = WIRE_REPEAT << WIRE_TAG_BITS | WIRE_CONTROL
	};
	static const struct {
		_Alignas(uint64_t) uint8_t bytes[8];
		unsigned length, count;
	} cases[] = {
	        {{0, COPY, 5, 1}, 4, 6}, /* only this one is sound */
	        {{0, COPY, 5, 1}, 4, 5}, {{0, COPY, 5, 1}, 4, 7},
	        {{0, COPY, 5}, 3, 6},    {{0, COPY, 0x80, 0x20, 1}, 5, 4097},
	        {{0, REPEAT, 5}, 3, 6},  {{0, 0x80}, 2, 1},
	};
	start_process();
	fake_ring_put(ring, &RECORD_WITH_BYTES(births, cases[_i].bytes, cases[_i].length,
	                                       .count = cases[_i].count));
	ck_assert_int_eq(slot_reader_read(reader, &lttng), _i == 0);
	ck_assert_int_eq(written->len, _i == 0);
}
END_TEST

START_TEST(an_unopened_slot_has_no_reader_and_a_silent_one_is_reported)
{
	open_slot();
	ck_assert_ptr_null(slot_reader_open(&ring->file, 1));
	slot_reader_finish(reader, &lttng, true);
	ck_assert_uint_eq(written->len, 0);
	ck_assert_uint_eq(ring->head.missed, WIRE_RECORDING_SILENT);
}
END_TEST

START_TEST(a_loss_is_passed_on_and_a_proper_end_gets_no_second_one)
{
	start_process();
	fake_ring_put(ring, &RECORD(process_end, .born = 5))->follows_loss = true;
	slot_reader_finish(reader, &lttng, true);
	ck_assert(losses == 1 && written->len == 1 && !ring->head.missed);
	ck_assert_uint_eq(nth(written, 0, RECORD_PROCESS_END)->process_end.born, 5);
}
END_TEST

START_TEST(a_killed_process_gives_its_last_births_and_a_withdrawn_end)
{
	start_process();
	ring->slot->logs = 3;
	ring->logs[0] = (struct ring_log){.count = 5, .drained = 2, .thread = 9, .tag = "tag"};
	ring->logs[1] = (struct ring_log){.count = LOG_CAPACITY + 1};
	ring->logs[2] = (struct ring_log){.count = LOG_CAPACITY};
	slot_reader_finish(reader, &lttng, true);
	const struct births_record *first = &nth(written, 0, RECORD_BIRTHS)->births,
	                           *second = &nth(written, 1, RECORD_BIRTHS)->births;
	ck_assert(first->first_id == FIRST_ID && first->count == 3 && first->thread == 9);
	ck_assert_str_eq(first->tag, "tag");
	ck_assert(second->first_id == FIRST_ID + 3 && second->count == LOG_CAPACITY);
	ck_assert_uint_eq(nth(written, 2, RECORD_PROCESS_END)->process_end.flags,
	                  WIRE_END_WITHDRAWN | WIRE_OBSTACLE_KILLED << WIRE_END_OBSTACLE_SHIFT);
}
END_TEST

START_TEST(births_are_taken_only_after_a_whole_period_without_a_drain)
{
	start_process();
	ring->slot->logs = ring->logs->count = 1;
	ring->slot->turn = RING_TURNS;
	slot_reader_flush(reader, &lttng);
	ck_assert_uint_eq(written->len, 0);
	for (int i = 0; i < 3; i++)
		slot_reader_flush(reader, &lttng);
	ck_assert(written->len == 1 && nth(written, 0, RECORD_BIRTHS)->births.count == 1);
	ck_assert(ring->logs->taken == 1 && ring->logs->taken_first_id == FIRST_ID);
}
END_TEST

START_TEST(only_the_largest_peak_and_two_much_smaller_ones_are_written)
{
	static const uint64_t end = HEAP_END, sizes[] = {1, 10, 100, 120, 1000, 1200, 1500},
	                      kept[] = {100, 1000, 1500};
	start_process();
	for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
		fake_ring_put(ring, &RECORD_WITH_BYTES(peak, &end, 1, .marked_bytes = sizes[i]));
	fake_ring_put(ring, &RECORD(peak, .marked_bytes = 9000)); /* it lacks its end */
	fake_ring_put(ring, &RECORD(process_end));
	slot_reader_finish(reader, &lttng, true);
	for (unsigned i = 0; i < G_N_ELEMENTS(kept); i++)
		ck_assert_uint_eq(nth(written, i, RECORD_PEAK)->peak.marked_bytes, kept[i]);
	nth(written, G_N_ELEMENTS(kept), RECORD_PROCESS_END);
}
END_TEST

START_TEST(a_late_watcher_gets_the_names_and_only_deaths_whose_births_it_saw)
{
	static const uint64_t births = 0, runs[] = {FIRST_ID, 2, FIRST_ID + 3, 4};
	start_process();
	fake_ring_put(ring, &RECORD(site, .type = "node"));
	fake_ring_put(ring,
	              &RECORD_WITH_BYTES(births, &births, 5, .first_id = FIRST_ID, .count = 5));
	slot_reader_read(reader, &lttng);
	ring->slot->watcher = WATCHER;
	fake_ring_put(ring, &RECORD_WITH_BYTES(died, runs, sizeof runs));
	slot_reader_read(reader, &lttng);
	ck_assert_uint_eq(nth(mirrored, 0, RECORD_PROCESS_START)->process_start.first_id,
	                  FIRST_ID + 5);
	ck_assert_str_eq(nth(mirrored, 1, RECORD_SITE)->site.type, "node");
	const struct record *died = nth(mirrored, 2, RECORD_DIED);
	const uint64_t *run = died->bytes;
	ck_assert(died->length == 2 * sizeof *run && run[0] == FIRST_ID + 5 && run[1] == 2);
	ck_assert_uint_eq(nth(written, 2, RECORD_DIED)->length, sizeof runs);
}
END_TEST

ADD_TESTS
{
	tcase_add_loop_test(tests, records_come_out_as_they_went_in_while_the_ring_wraps, 0, 4);
	tcase_add_test(tests, short_frees_become_runs_with_the_time_of_the_last_long_one);
	tcase_add_loop_test(tests, a_damaged_slot_is_given_up_and_reported, 0, DAMAGES);
	tcase_add_loop_test(tests, births_that_disagree_with_their_count_are_damage, 0, 7);
	tcase_add_test(tests, an_unopened_slot_has_no_reader_and_a_silent_one_is_reported);
	tcase_add_test(tests, a_loss_is_passed_on_and_a_proper_end_gets_no_second_one);
	tcase_add_test(tests, a_killed_process_gives_its_last_births_and_a_withdrawn_end);
	tcase_add_test(tests, births_are_taken_only_after_a_whole_period_without_a_drain);
	tcase_add_test(tests, only_the_largest_peak_and_two_much_smaller_ones_are_written);
	tcase_add_test(tests, a_late_watcher_gets_the_names_and_only_deaths_whose_births_it_saw);
}
