#include "suites.h"

#include "format/wire.h"
#include "model/population.h"
#include "reader/events.h"
#include "text/text.h"

START_TEST(figures_read_well_at_their_edges)
{
	ck_assert_str_eq(text_count(999).text, "999");
	ck_assert_str_eq(text_count(8449775).text, "8,449,775");
	ck_assert_str_eq(text_bytes(999).text, "999 B");
	ck_assert_str_eq(text_bytes(999600).text, "1 MB");
	ck_assert_str_eq(text_time(5000000000000).text, "5000 s");
	ck_assert_str_eq(text_share(1, 1000000).text, "<1%");
	ck_assert_str_eq(text_share(999999, 1000000).text, ">99%");
	ck_assert_str_eq(text_share(7, 7).text, "100%");
}
END_TEST

START_TEST(buckets_hold_their_starts)
{
	for (unsigned i = 1; i < TIME_BUCKETS; i++)
		ck_assert(time_bucket(time_bucket_start(i)) == i &&
		          time_bucket(time_bucket_start(i) - 1) == i - 1);
	for (unsigned i = 1; i < SURVIVAL_BUCKETS; i++)
		ck_assert(survival_bucket(survival_bucket_start(i)) == i &&
		          survival_bucket(survival_bucket_start(i) - 1) == i - 1);
	ck_assert_uint_eq(time_bucket(UINT64_MAX), TIME_BUCKETS - 1);
	ck_assert_uint_eq(survival_bucket(UINT64_MAX), SURVIVAL_BUCKETS - 1);
}
END_TEST

START_TEST(a_timeline_keeps_its_peak_and_when_it_was)
{
	g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
	struct timeline timeline = {0};
	double value = 0, peak = 0;
	uint64_t time = 5000, peak_time = 0;
	for (int i = 0; i < 5000; i++) {
		double change = MAX((double)below(random, 201) - 100, -value);
		time += (uint64_t)below(random, 10) << below(random, 20);
		timeline_change(&timeline, time, change);
		if ((value += change) > peak) {
			peak = value;
			peak_time = time;
		}
	}
	ck_assert(timeline_peak(&timeline, 0, time + 1) == peak);
	ck_assert(timeline_peak(&timeline, peak_time, peak_time + 1) == peak);
}
END_TEST

START_TEST(plain_births_may_come_out_of_order_but_not_twice)
{
	enum { BIRTHS = 500 };
	g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
	struct model *model = model_new();
	struct process *process = model_process(model, 1, 0);
	struct births birth = {.count = 1,
	                       .site = process_add_site(process, 0),
	                       .thread = process_thread(process, 1)};
	bool is_born[BIRTHS] = {0};
	uint64_t repeats = 0, size;
	for (int i = 0; i < BIRTHS; i++) {
		birth.size = birth.first_id = below(random, BIRTHS);
		repeats += is_born[birth.first_id];
		is_born[birth.first_id] = true;
		population_add(process->population, &birth);
	}
	ck_assert_uint_eq(process->contradictions, repeats);
	for (uint64_t id = 0; id < BIRTHS; id++)
		ck_assert(population_look_up(process->population, id, &birth.site, &size)
		                  ? is_born[id] && size == id
		                  : !is_born[id]);
	model_free(model);
}
END_TEST

START_TEST(sizes_beyond_32_bits_survive_the_dropping_of_empty_cohorts)
{
	enum { BIRTHS = 9000 };
	struct model *model = model_new();
	struct process *process = model_process(model, 1, 0);
	struct births birth = {.count = 1,
	                       .site = process_add_site(process, 0),
	                       .thread = process_thread(process, 1)};
	uint64_t size;
	for (uint64_t id = 0; id < BIRTHS; id++) {
		birth.first_id = id;
		birth.size = id / 5 << 32 | id;
		population_add(process->population, &birth);
		if (id % 3)
			population_freed(process->population, id, 0);
	}
	for (uint64_t id = 0; id < BIRTHS; id++)
		ck_assert(population_look_up(process->population, id, &birth.site, &size)
		                  ? id % 3 == 0 && size == (id / 5 << 32 | id)
		                  : id % 3);
	model_free(model);
}
END_TEST

START_TEST(compact_lifetimes_keep_any_counts)
{
	static const double counts[] = {1, 1, 3, 30000, 0.25};
	g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
	struct sparse_lifetimes compact = {0};
	struct lifetimes expected = {0};
	for (int i = 0; i < 40; i++) {
		const unsigned slot = below(random, 2 + (unsigned)_i % 2 * 20);
		const double count = counts[below(random, 3 + (unsigned)_i % 3)];
		struct lifetimes sum = {0};
		sparse_lifetimes_count(&compact, slot, count);
		((double *)&expected)[slot] += count;
		lifetimes_add(&sum, &compact);
		ck_assert_mem_eq(&sum, &expected, sizeof sum);
	}
	sparse_lifetimes_clear(&compact);
}
END_TEST

START_TEST(ids_may_be_dense_or_far_apart)
{
	enum { IDS = 2000 };
	g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
	uint64_t expected[2 * IDS] = {0};
	struct id_map map = {0};
	/* The upper half of `expected` stands for ids near the largest. */
	for (uint64_t value = 1; value < IDS; value++) {
		const unsigned index = below(random, 2 * IDS);
		id_map_set(&map, index < IDS ? index : UINT64_MAX - index, expected[index] = value);
	}
	for (unsigned index = 0; index < 2 * IDS; index++)
		ck_assert_uint_eq(id_map_get(&map, index < IDS ? index : UINT64_MAX - index),
		                  expected[index]);
	id_map_clear(&map);
}
END_TEST

START_TEST(an_address_belongs_to_the_module_that_had_it_when_the_stack_came)
{
	static const uint64_t addresses[] = {0x1010, 0x1020};
	struct model *model = model_new();
	struct process *process = model_process(model, 1, 0);
	uint32_t nodes[2];
	for (size_t i = 0; i < G_N_ELEMENTS(nodes); i++) {
		g_ptr_array_add(process->modules,
		                g_memdup2(&(struct module){.start = 0x1000, .end = 0x2000},
		                          sizeof(struct module)));
		nodes[i] = stack_tree_add(process, 0, addresses, G_N_ELEMENTS(addresses));
	}
	for (size_t i = 0; i < G_N_ELEMENTS(nodes); i++) {
		size_t depth = 0;
		FOR_EACH_NODE (node, &process->stacks, (struct stack){.node = nodes[i]}) {
			const struct frame frame = stack_tree_frame(&process->stacks, node)->frame;
			ck_assert(frame.module == process->modules->pdata[i] &&
			          frame.address == addresses[depth++ % G_N_ELEMENTS(addresses)]);
		}
		ck_assert_uint_eq(depth, G_N_ELEMENTS(addresses));
	}
	model_free(model);
}
END_TEST

START_TEST(a_newer_format_is_refused)
{
	struct event_state state = {.model = model_new()};
	struct event start = {.values.process_start = {
	                              .version = WIRE_VERSION + 1, .program = "p", .deaths = ""}};
	event_type_named((const struct reader_extension *[]){NULL}, "gclife:process_start")
	        ->take(&state, &start);
	ck_assert(state.refusal && strstr(state.refusal->message, "use a newer gclife"));
	event_state_clear(&state);
	model_free(state.model);
}
END_TEST

ADD_TESTS
{
	tcase_add_test(tests, figures_read_well_at_their_edges);
	tcase_add_test(tests, buckets_hold_their_starts);
	tcase_add_loop_test(tests, a_timeline_keeps_its_peak_and_when_it_was, 0, SEEDS);
	tcase_add_loop_test(tests, plain_births_may_come_out_of_order_but_not_twice, 0, SEEDS);
	tcase_add_test(tests, sizes_beyond_32_bits_survive_the_dropping_of_empty_cohorts);
	tcase_add_loop_test(tests, compact_lifetimes_keep_any_counts, 0, SEEDS);
	tcase_add_loop_test(tests, ids_may_be_dense_or_far_apart, 0, SEEDS);
	tcase_add_test(tests, an_address_belongs_to_the_module_that_had_it_when_the_stack_came);
	tcase_add_test(tests, a_newer_format_is_refused);
}
