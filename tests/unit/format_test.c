/* What format/ encodes, it decodes to the same values. These tests use nothing else of gclife. */
#include "suites.h"

#include "format/births.h"
#include "format/call_wire.h"
#include "format/heap_wire.h"
#include "format/packer.h"
#include "format/unpacker.h"

enum { SITES = 300, ROUNDS = 60 };

/* Each side writes a line for each object that is born, dies, is freed or is resized. */
static GString *sent, *received;
static uint64_t usual_sizes[SITES];
static struct packer packer;

struct decoded {
	uint64_t time;
	uint32_t thread;
	char tag[WIRE_TEXT_MAX + 1];
};

static uint64_t any_number(GRand *random)
{
	return ((uint64_t)g_rand_int(random) << 32 | g_rand_int(random)) >> below(random, 64);
}

static void add_line(GString *lines, const char *what, uint64_t id, uint64_t value)
{
	g_string_append_printf(lines, "%s %" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT "\n", what, id,
	                       value);
}

static void add_birth(GString *lines, uint64_t id, detail_t detail, const struct decoded *state)
{
	g_string_append_printf(lines, "'%s' %u %" G_GUINT64_FORMAT " ", state->tag, state->thread,
	                       state->time);
	add_line(lines, "born", id, detail);
}

static struct unpacked_birth on_site(G_GNUC_UNUSED void *data, uint64_t number)
{
	ck_assert_uint_lt(number, SITES);
	return (struct unpacked_birth){&usual_sizes[number], usual_sizes[number]};
}

static void on_thread(void *data, uint32_t thread)
{
	((struct decoded *)data)->thread = thread;
}

static void on_tag(void *data, const char *bytes, size_t length)
{
	*(char *)mempcpy(((struct decoded *)data)->tag, bytes, length) = '\0';
}

static void on_time(void *data, uint64_t time)
{
	((struct decoded *)data)->time = time;
}

static void on_born(void *data, uint64_t id, uint64_t count, struct unpacked_birth birth)
{
	const uint32_t site = (uint32_t)((uint64_t *)birth.site - usual_sizes);
	while (count--)
		add_birth(received, id++, detail_make(site, birth.size), data);
}

static void on_died(G_GNUC_UNUSED void *data, uint64_t id, uint64_t count)
{
	add_line(received, "died", id, count);
}

static void on_freed(void *data, uint64_t id)
{
	add_line(received, "freed", id, ((struct decoded *)data)->time);
}

static void on_resized(G_GNUC_UNUSED void *data, uint64_t id, uint64_t size)
{
	add_line(received, "resized", id, size);
}

static void receive(struct packer *packet)
{
	static const struct unpack_handlers handlers = {on_site, on_thread, on_tag,   on_time,
	                                                on_born, on_died,   on_freed, on_resized};
	ck_assert_int_eq(unpacker_run((const uint8_t *)packet->words, packet->length,
	                              packet->first_id, &handlers, &(struct decoded){0}),
	                 UNPACKED_WHOLE);
}

static void send_births(GRand *random)
{
	uint64_t words[BIRTHS_BYTES / sizeof(uint64_t)];
	detail_t details[LOG_CAPACITY] = {0};
	struct decoded state = {any_number(random), 1 + below(random, 3), ""};
	memset(state.tag, 'a' + (int)below(random, 2),
	       below(random, 2) * (size_t)below(random, WIRE_TEXT_MAX + 1));
	const uint64_t first_id = packer.next_id + (below(random, 10) ? 0 : below(random, 1000));
	const unsigned count = 1 + below(random, LOG_CAPACITY), period = 1 + below(random, 100);
	for (unsigned i = 0; i < count; i++) {
		const uint32_t site = below(random, SITES);
		details[i] = i >= period && below(random, 20)
		                     ? details[i - period]
		                     : detail_make(site, below(random, 2)
		                                                 ? usual_sizes[site]
		                                                 : detail_size(any_number(random)));
		add_birth(sent, first_id + i, details[i], &state);
	}
	packer_add(&packer,
	           &RECORD_WITH_BYTES(births, words,
	                              births_put(words, details, count, usual_sizes, SITES),
	                              .first_id = first_id, .count = count, .thread = state.thread,
	                              .time = state.time, .tag = state.tag));
}

static void send_change(GRand *random)
{
	const uint64_t id = any_number(random) / 2, value = any_number(random);
	const unsigned way = below(random, 3);
	const uint64_t run[] = {id, way ? 1 : 1 + below(random, 5000)};
	add_line(sent, (const char *[]){"died", "freed", "resized"}[way], id, way ? value : run[1]);
	packer_add(&packer, way == 0   ? &RECORD_WITH_BYTES(died, run, sizeof run)
	                    : way == 1 ? &RECORD_WITH_BYTES(freed, run, sizeof run, .time = value)
	                               : &RECORD(resized, .id = id, .size = value));
}

START_TEST(objects_make_the_round_trip)
{
	g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
	sent = g_string_new(NULL);
	received = g_string_new(NULL);
	for (unsigned i = 0; i < SITES; i++)
		usual_sizes[i] = below(random, 500);
	packer_start(&packer, receive, below(random, 1000));
	for (unsigned round = 0; round < ROUNDS; round++) {
		send_births(random);
		for (unsigned i = below(random, 200); i > 0; i--)
			send_change(random);
	}
	packer_add(&packer, &RECORD(flush));
	ck_assert_uint_gt(packer.sequence, 2);
	ck_assert(g_string_equal(sent, received));
	g_string_free(sent, TRUE);
	g_string_free(received, TRUE);
}
END_TEST

START_TEST(calls_make_the_round_trip)
{
	g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
	const uint64_t a = any_number(random), b = any_number(random), c = any_number(random),
	               d = any_number(random);
	const struct wire_call_record expected[] = {
	        {WIRE_DETAIL, WIRE_SYNC, .time = a, .cpu = b, .objects = c, .bytes = d},
	        {WIRE_DETAIL, WIRE_IDLE, .idle = b},
	        {WIRE_DETAIL, WIRE_MADE, .objects = d, .bytes = a},
	        {WIRE_DETAIL, WIRE_VALUE, .sort = c, .bits = -d},
	        {WIRE_DETAIL, WIRE_CALLER, .caller = a},
	        {WIRE_ENTERED, .time = b / 4, .function = (uint32_t)c},
	        {WIRE_RETURNED, .time = c / 4},
	        {WIRE_UNWOUND, .time = d / 4},
	};
	uint8_t bytes[32 * WIRE_VARINT_MAX], *end = calls_put_sync(bytes, a, b, c, d);
	end = calls_put_made(calls_put_detail(end, WIRE_IDLE, b), d, a);
	end = calls_put_detail(calls_put_value(end, c, -d), WIRE_CALLER, a);
	end = calls_put_entry(end, b / 4, (uint32_t)c);
	end = calls_put_exit(calls_put_exit(end, c / 4, false), d / 4, true);
	const uint8_t *in = bytes;
	for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
		struct wire_call_record record = {0}, cut;
		const uint8_t *start = in;
		ck_assert(calls_get(&in, end, &record));
		ck_assert_int_eq(memcmp(&record, &expected[i], sizeof record), 0);
		ck_assert(!calls_get(&start, in - 1, &cut));
	}
	ck_assert_ptr_eq(in, end);
}
END_TEST

START_TEST(the_check_of_a_snapshot_notices_a_flipped_bit)
{
	g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
	uint8_t bytes[200 + sizeof(heap_check_t)];
	for (size_t i = 0; i < sizeof bytes; i++)
		bytes[i] = (uint8_t)below(random, 256);
	const uint32_t length = heap_append_check(bytes, 1 + below(random, 200));
	ck_assert(heap_check_holds(bytes, length));
	bytes[below(random, length)] ^= (uint8_t)(1 << below(random, 8));
	ck_assert(!heap_check_holds(bytes, length));
}
END_TEST

/* The ring copies a record through `numbers` and `texts`, so they must cover its named fields. */
START_TEST(named_fields_lie_within_the_numbers_and_the_texts)
{
#define CHECK_SHAPE(KIND, name, ...)                                                               \
	ck_assert_uint_eq(sizeof(struct name##_record),                                            \
	                  sizeof record.numbers + sizeof record.texts);
	const struct record record = RECORD(site, .line = 7, .file = "a.c");
	ALL_RECORDS(CHECK_SHAPE)
	for (size_t i = 0; i < RECORD_NUMBERS; i++)
		ck_assert_uint_eq(record.numbers[i], i == 1 ? 7 : 0);
	for (size_t i = 0; i < RECORD_TEXTS; i++)
		ck_assert_pstr_eq(record.texts[i], i == 1 ? "a.c" : NULL);
}
END_TEST

ADD_TESTS
{
	tcase_add_loop_test(tests, objects_make_the_round_trip, 0, SEEDS);
	tcase_add_loop_test(tests, calls_make_the_round_trip, 0, SEEDS);
	tcase_add_loop_test(tests, the_check_of_a_snapshot_notices_a_flipped_bit, 0, SEEDS);
	tcase_add_test(tests, named_fields_lie_within_the_numbers_and_the_texts);
}
