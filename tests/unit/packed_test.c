/* Packed records give the model the same tallies as a plain count does. */
#include "suites.h"

#include "format/births.h"
#include "format/packer.h"
#include "format/stacked_sites.h"
#include "model/population.h"
#include "reader/unpack.h"

enum { SITES = 300, OBJECTS = 60000 };

static struct process *process;
static uint64_t usual_sizes[SITES], sequence;
static struct packer packer;
static struct {
	uint64_t size;
	uint32_t site;
	bool gone;
} objects[OBJECTS + LOG_CAPACITY];
static struct tally expected[SITES];

static void receive(struct packer *packet)
{
	ck_assert_uint_eq(packet->sequence, sequence++);
	ck_assert_uint_le(packet->length, sizeof packet->words);
	ck_assert(UNPACKED_WHOLE ==
	          unpack(process, &(struct packed){(const uint8_t *)packet->words, packet->length,
	                                           packet->first_id, 0}));
}

static struct model *start(void)
{
	struct model *model = model_new();
	process = model_process(model, 1, 0);
	for (unsigned i = 0; i < SITES; i++)
		process_add_site(process, i)->usual_size = usual_sizes[i] = i;
	packer_start(&packer, receive, 0);
	return model;
}

static void add_births(GRand *random, uint64_t time)
{
	uint64_t words[BIRTHS_BYTES / sizeof(uint64_t)];
	detail_t births[LOG_CAPACITY];
	const unsigned count = 1 + below(random, G_N_ELEMENTS(births)),
	               variety = 1 + below(random, 40), period = 1 + below(random, 200);
	uint32_t site = 0;
	uint64_t size = 0;
	for (unsigned i = 0; i < count; i++) {
		if (below(random, variety) == 0) {
			site = below(random, SITES);
			size = below(random, 2)
			               ? site
			               : (uint64_t)below(random, 1000) << below(random, 28);
		}
		if (i >= period && period % 2 && below(random, 30)) {
			site = detail_site(births[i - period]);
			size = detail_size(births[i - period]);
		}
		births[i] = detail_make(site, size);
		objects[packer.next_id + i].site = site;
		objects[packer.next_id + i].size = size;
		expected[site].born++;
		expected[site].bytes += (double)size;
	}
	packer_add(&packer, &RECORD_WITH_BYTES(births, words,
	                                       births_put(words, births, count, usual_sizes, SITES),
	                                       .first_id = packer.next_id, .count = count,
	                                       .thread = 1 + below(random, 3), .time = time));
}

static void change_one(GRand *random, uint64_t time)
{
	uint64_t id = below(random, packer.next_id), end = id, way = below(random, 3);
	struct tally *tally = &expected[objects[id].site];
	if (objects[id].gone)
		return;
	if (way == 0) {
		packer_add(&packer, &RECORD_WITH_BYTES(freed, ((uint64_t[]){id, 1}), 2 * sizeof id,
		                                       .time = time));
		objects[id].gone = true;
		tally->freed++;
	} else if (way == 1) {
		packer_add(&packer, &RECORD(resized, .id = id, .size = objects[id].size += 5));
		tally->bytes += 5;
	} else {
		for (uint64_t limit = id + 1 + below(random, 150);
		     end < MIN(limit, packer.next_id) && !objects[end].gone; end++) {
			objects[end].gone = true;
			expected[objects[end].site].died++;
		}
		packer_add(&packer,
		           &RECORD_WITH_BYTES(died, ((uint64_t[]){id, end - id}), 2 * sizeof id));
	}
}

/* Many short runs in one record, with gaps of a random width, as a sweep or a log gives them. */
static void change_many(GRand *random, uint64_t time)
{
	uint64_t runs[2 * 100], id = below(random, packer.next_id);
	const unsigned longest = 1 + below(random, 70), widest = 1 + below(random, 20);
	const bool is_freed = below(random, 2);
	uint32_t words = 0;
	for (; words < G_N_ELEMENTS(runs) && id < packer.next_id; id += 1 + below(random, widest)) {
		const uint64_t first = id, limit = id + 1 + below(random, longest);
		for (; id < MIN(limit, packer.next_id) && !objects[id].gone; id++) {
			objects[id].gone = true;
			expected[objects[id].site].freed += is_freed;
			expected[objects[id].site].died += !is_freed;
		}
		runs[words] = first;
		runs[words + 1] = id - first;
		words += id > first ? 2 : 0;
	}
	packer_add(&packer,
	           is_freed ? &RECORD_WITH_BYTES(freed, runs, words * sizeof id, .time = time)
	                    : &RECORD_WITH_BYTES(died, runs, words * sizeof id));
}

START_TEST(records_come_back_as_they_went)
{
	g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
	struct model *model = start();
	for (uint64_t time = 1000; packer.next_id < OBJECTS; time += below(random, 100000)) {
		add_births(random, time - below(random, 1000));
		for (unsigned i = below(random, 12); i > 0; i--)
			change_one(random, time);
		if (below(random, 8) == 0)
			change_many(random, time);
	}
	packer_add(&packer, &RECORD(flush));
	population_close(process->population);
	for (uint64_t id = 0; id < packer.next_id; id++)
		if (!objects[id].gone) {
			expected[objects[id].site].alive++;
			expected[objects[id].site].alive_bytes += (double)objects[id].size;
		}
	ck_assert_uint_eq(process->contradictions, 0);
	for (unsigned i = 0; i < SITES; i++)
		ck_assert_mem_eq(&process_site(process, i)->figures->tally, &expected[i],
		                 sizeof(struct tally));
	model_free(model);
}
END_TEST

START_TEST(a_loop_takes_few_bytes)
{
	uint64_t words[BIRTHS_BYTES / sizeof(uint64_t)];
	detail_t births[LOG_CAPACITY];
	for (unsigned i = 0; i < LOG_CAPACITY; i++)
		births[i] = detail_make(i % 7, 1 + i % 7);
	ck_assert_uint_eq(births_put(words, births, LOG_CAPACITY, NULL, 0), 7 * 2 + 4);
}
END_TEST

START_TEST(a_copy_of_what_is_not_there_is_refused)
{
	enum { THREAD = WIRE_THREAD << 2 | 3, COPY = WIRE_COPY << 2 | 3 };
	struct model *model = start();
	for (uint8_t distance = 0; distance < 4; distance++) {
		const uint8_t bytes[] = {THREAD, 1, 1 << 2, 2 << 2, COPY, 5, distance};
		ck_assert_int_eq(
		        unpack(process, &(struct packed){bytes, sizeof bytes, distance * 7U, 0}),
		        distance == 1 || distance == 2 ? UNPACKED_WHOLE : UNPACKED_MALFORMED);
	}
	ck_assert_uint_eq(process->born, 2 + 7 + 7 + 2);
	model_free(model);
}
END_TEST

START_TEST(noise_is_refused_and_the_books_still_balance)
{
	g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
	struct model *model = start();
	unsigned refused = 0;
	for (uint64_t round = 0; round < 2000; round++) {
		uint8_t bytes[40] = {1 << 2 | 3, 1}; /* a thread, so that births are taken */
		for (size_t i = 2; i < sizeof bytes; i++)
			bytes[i] = (uint8_t)below(random, round % 2 ? 256 : 24);
		refused += UNPACKED_WHOLE !=
		           unpack(process, &(struct packed){bytes, sizeof bytes, round * 30, 0});
	}
	population_close(process->population);
	ck_assert(refused > 0 && process->contradictions > 0 && process->born > 0);
	FOR_EACH (struct site, site, process->sites)
		ck_assert(site->figures->tally.born == site->figures->tally.died +
		                                               site->figures->tally.freed +
		                                               site->figures->tally.alive);
	model_free(model);
}
END_TEST

/* The stacks have every depth, and more distinct frames than an event remembers. */
START_TEST(stacked_sites_come_back_as_they_went_and_cut_ones_are_refused)
{
	g_autoptr(GRand) random = g_rand_new_with_seed((uint32_t)_i);
	static struct stacked_context writer, reader, copy;
	writer = reader = (struct stacked_context){0};
	uint64_t frames[STACKED_MOST_FRAMES] = {0};
	for (uint64_t id = 0; id < 200; id++) {
		const size_t depth = below(random, STACKED_MOST_FRAMES + 1);
		uint64_t *innermost = frames + STACKED_MOST_FRAMES - depth;
		for (size_t i = below(random, depth + 1); i-- > 0;)
			innermost[i] = (uint64_t)below(random, 3000) << (id % 2 ? 52 : 0);
		const struct stacked_site site = {3 * id,      id + 1, id / 2,
		                                  id % 3 == 0, depth,  innermost};
		struct stacked_site read;
		uint8_t bytes[STACKED_ENTRY_BYTES];
		const uint8_t *at = bytes, *end = stacked_put(&writer, bytes, &site);
		copy = reader;
		ck_assert(!stacked_get(&copy, &(const uint8_t *){bytes}, end - 1, &read));
		ck_assert(stacked_get(&reader, &at, end, &read) && at == end);
		ck_assert(read.site_id == site.site_id && read.stack_id == site.stack_id &&
		          read.like_id == site.like_id && read.is_truncated == site.is_truncated &&
		          read.depth == depth);
		ck_assert_mem_eq(read.frames, innermost, depth * sizeof *frames);
	}
	ck_assert_uint_eq(reader.word_count, STACKED_MOST_WORDS);
}
END_TEST

ADD_TESTS
{
	tcase_add_test(tests, a_loop_takes_few_bytes);
	tcase_add_test(tests, a_copy_of_what_is_not_there_is_refused);
	tcase_add_loop_test(tests, records_come_back_as_they_went, 0, SEEDS);
	tcase_add_loop_test(tests, stacked_sites_come_back_as_they_went_and_cut_ones_are_refused, 0,
	                    3);
	tcase_add_loop_test(tests, noise_is_refused_and_the_books_still_balance, 0, SEEDS);
}
