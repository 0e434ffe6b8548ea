#include "suites.h"

#include "export/history.h"
#include "findings/curve.h"
#include "findings/findings.h"
#include "languages/languages.h"
#include "model/overheads.h"
#include "model/population.h"

#include <math.h>

#define MS UINT64_C(1000000)

enum shape {
	LINE,
	STAIRS,
	SQUARE,
	LATE,
	AFTER_WARMING,
	FLAT,
	FILLS_UP,
	SATURATES,
	SAW,
	SPIKE_AT_END,
	LATE_WARMING,
	RISING_SAW,
	SHAPES
};

static double shape_at(enum shape shape, double x)
{
	const double values[SHAPES] = {
	        [LINE] = x,
	        [STAIRS] = floor(x * 16) / 16,
	        [SQUARE] = x * x,
	        [LATE] = MAX(x, 0.8),
	        [AFTER_WARMING] = 5 * MIN(x, 0.5) + x,
	        [LATE_WARMING] = CLAMP(x, 0.6, 0.85),
	        [RISING_SAW] = x * fmod(x * 2.99, 1),
	        [FLAT] = 1,
	        [FILLS_UP] = MIN(x, 0.7),
	        [SATURATES] = 1 - exp(-6 * x),
	        [SAW] = fmod(x * 3.9, 1),
	        [SPIKE_AT_END] = x > 0.9 ? x : 0.1,
	};
	return values[shape];
}

START_TEST(only_what_keeps_rising_is_growth)
{
	g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
	for (enum shape shape = LINE; shape < SHAPES; shape++) {
		struct curve curve = {.count = TREND_SLOTS / 2 + below(random, TREND_SLOTS / 2)};
		for (unsigned i = 0; i < curve.count; i++) {
			curve.work[i] = (i + 1.0) / curve.count;
			curve.left[i] = 1e6 * shape_at(shape, curve.work[i]) + below(random, 5000);
		}
		ck_assert_msg((curve_growth(&curve).gain > 0) == (shape < FLAT), "shape %d", shape);
	}
}
END_TEST

enum { SITES = 5, OBJECTS = 3000 };

/* A process played by hand, with the figures counted the slow way. */
struct play {
	struct process *process;
	struct site *owners[OBJECTS]; /* null once gone */
	uint64_t sizes[OBJECTS], births[OBJECTS], born, time;
	double peak, at_peak[SITES], most_left[SITES];
	double left_of_first[OBJECTS + 1]; /* site, by each collection */
};

static void play_collection(struct play *play, GRand *random)
{
	struct population *population = play->process->population;
	double left[SITES] = {0}, all = 0;
	population_collected(population,
	                     (struct collection){.number = play->process->collections->len + 1,
	                                         .time = play->time});
	for (uint64_t id = 0, odds = 2 + below(random, 8); id < play->born; id++) {
		if (play->owners[id] && !below(random, odds)) {
			population_died(population, id, 1);
			play->owners[id] = NULL;
		} else if (play->owners[id]) {
			left[play->owners[id]->id] += (double)play->sizes[id];
			all += (double)play->sizes[id];
		}
	}
	for (size_t i = 0; i < SITES; i++) {
		play->at_peak[i] = all > play->peak ? left[i] : play->at_peak[i];
		play->most_left[i] = MAX(play->most_left[i], left[i]);
	}
	play->left_of_first[play->process->collections->len] = left[0];
	play->peak = MAX(play->peak, all);
}

static void play_step(struct play *play, GRand *random)
{
	struct population *population = play->process->population;
	const uint64_t id = play->born++, other = below(random, play->born);
	play->time += below(random, 300) ? below(random, 200000) : below(random, 50 * MS);
	play->births[id] = play->process->last_time = play->time;
	/* The last sites are rare, and sit through collections. */
	play->owners[id] =
	        process_site(play->process, below(random, below(random, 60) ? 2 : SITES));
	play->sizes[id] = 1 + below(random, 500);
	population_add(population,
	               &(struct births){id, 1, play->sizes[id], play->time, play->owners[id],
	                                process_thread(play->process, 1), NULL});
	if (play->owners[other] && !below(random, 9)) {
		population_freed(population, other, play->time);
		play->owners[other] = NULL;
	} else if (play->owners[other] && !below(random, 9)) {
		population_resized(population, other, play->sizes[other] = 1 + below(random, 500));
	}
	if (!below(random, 40))
		play_collection(play, random);
}

static struct play *play_all(struct model *model, int seed)
{
	g_autoptr(GRand) random = g_rand_new_with_seed((guint32)seed);
	struct play *play = g_new0(struct play, 1);
	play->process = model_process(model, 1, 0);
	for (uint64_t i = 0; i < SITES; i++)
		process_add_site(play->process, i);
	while (play->born < OBJECTS)
		play_step(play, random);
	play->process->ended = true;
	population_close(play->process->population);
	return play;
}

START_TEST(a_trend_equals_a_count_at_every_collection)
{
	struct model *model = model_new();
	g_autofree struct play *play = play_all(model, _i);
	for (uint64_t i = 0; i < SITES; i++) {
		const struct site *site = process_site(play->process, i);
		ck_assert_double_eq(site->figures->tally.peak_bytes, play->at_peak[i]);
		ck_assert_double_eq(gauge_most_left(&site->figures->trend.live, play->process),
		                    play->most_left[i]);
	}
	ck_assert_double_eq(process_thread(play->process, 1)->objects.tally.peak_bytes, play->peak);
	model_free(model);
}
END_TEST

START_TEST(a_history_has_each_object_in_the_bin_of_its_birth)
{
	struct model *model = model_new();
	struct history *history = history_new(&model->interests.objects);
	g_autofree struct play *play = play_all(model, _i);
	g_autofree struct generation *generations = g_new0(struct generation, HISTORY_BINS);
	const unsigned bins = history_close(history, model);
	ck_assert(bins > HISTORY_BINS / 2 && history->width > MS);
	history_add_generations(history, play->process->sites, generations);
	double bytes = 0;
	for (size_t id = 0; id < OBJECTS; id++) {
		double *measures = generations[play->births[id] / history->width].measures;
		measures[MEASURE_BORN]--;
		measures[MEASURE_ALIVE_BYTES] -= play->owners[id] ? (double)play->sizes[id] : 0;
	}
	for (unsigned bin = 0; bin < bins; bin++) {
		const double *measures = generations[bin].measures;
		ck_assert(measures[MEASURE_BORN] == 0 && measures[MEASURE_ALIVE_BYTES] == 0);
		bytes += measures[MEASURE_BYTES];
	}
	FOR_EACH (struct site, site, play->process->sites)
		bytes -= site->figures->tally.bytes;
	ck_assert_double_eq(bytes, 0);
	history_free(history);
	model_free(model);
}
END_TEST

START_TEST(a_history_has_the_highest_collection_of_each_bin)
{
	struct model *model = model_new();
	struct history *history = history_new(&model->interests.objects);
	g_autofree struct play *play = play_all(model, _i);
	g_autoptr(GPtrArray) first = g_ptr_array_new();
	double live[HISTORY_BINS] = {0};
	const unsigned bins = history_close(history, model);
	g_ptr_array_add(first, process_site(play->process, 0));
	history_add_live(history, first, live);
	const struct tally *tally = &process_site(play->process, 0)->figures->tally;
	double expected[HISTORY_BINS] = {0}, later = G_MAXDOUBLE;
	bool has_collection[HISTORY_BINS] = {0};
	for (unsigned bin = 0, next = 1; bin < bins; bin++) {
		unsigned highest = next - 1; /* unless the bin has any */
		for (double most = -1; next <= play->process->collections->len; next++) {
			const struct collection *collection =
			        process_collection(play->process, next);
			if (collection->time / history->width > bin)
				break;
			highest = collection->live_bytes > most ? next : highest;
			most = MAX(most, collection->live_bytes);
			has_collection[bin] = true;
		}
		expected[bin] = play->left_of_first[highest];
	}
	/* A bin without a collection leaves out what the next one found to be garbage. */
	for (unsigned bin = bins; bin-- > 0;) {
		later = has_collection[bin] ? expected[bin] : later;
		ck_assert_double_eq(live[bin], tally->freed > tally->died
		                                       ? expected[bin]
		                                       : MIN(expected[bin], later));
	}
	history_free(history);
	model_free(model);
}
END_TEST

START_TEST(long_pauses_are_found_but_not_the_census)
{
	static const uint64_t pauses[] = {99, 250, 100, 3, 900};
	struct model *model = model_new();
	struct process *process = model_process(model, 1, 0);
	for (uint64_t i = 0; i < G_N_ELEMENTS(pauses); i++)
		population_collected(process->population,
		                     (struct collection){.number = i + 1,
		                                         .time = i * 1000 * MS,
		                                         .pause = pauses[i] * MS,
		                                         .census = pauses[i] == 900});
	struct report *report = report_new(model, BY_TYPE, NULL, NULL);
	findings_add(report, (char *[]){"my trace", NULL});
	ck_assert_uint_eq(report->findings->len, 1);
	const struct finding *finding = report->findings->pdata[0];
	ck_assert(g_str_has_prefix(finding->sentence,
	                           "2 collections stopped the program for 100 ms or more. The "
	                           "longest pause came after 1 s and took 250 ms"));
	ck_assert(g_str_has_suffix(finding->command, " 'my trace'"));
	report_free(report);
	model_free(model);
}
END_TEST

START_TEST(a_long_pause_with_nothing_alive_is_put_down_to_the_roots)
{
	struct model *model = model_new();
	struct process *process = model_process(model, 1, 0);
	overheads_measure(process, &(struct root_figures){.bytes[PART_REGISTERED] = 1 << 30}, 0, 0);
	overheads_count_scan(process);
	population_collected(process->population, (struct collection){.number = 1,
	                                                              .time = MS,
	                                                              .pause = 300 * MS,
	                                                              .collector.is_known = true});
	struct report *report = report_new(model, BY_TYPE, NULL, NULL);
	findings_add(report, (char *[]){"trace", NULL});
	const char *sentence = ((const struct finding *)report->findings->pdata[0])->sentence;
	ck_assert_msg(g_str_has_prefix(sentence, "1 collection stopped") &&
	                      strstr(sentence, "Marking is spent on registered roots (100%).") &&
	                      !strstr(sentence, "live"),
	              "%s", sentence);
	report_free(report);
	model_free(model);
}
END_TEST

/* GC_ref, GC_enable, GC_disable and GC_fullCollect are procedures of Nim's own. */
START_TEST(only_c_and_cxx_are_told_to_call_libgc)
{
	FOR_EACH_LANGUAGE (language) {
		const char *cure = language_cure(language, (enum cure)_i);
		ck_assert(*cure || _i == CURE_GROWTH);
		if (language != &language_c && language != &language_cxx)
			ck_assert_msg(!g_regex_match_simple(
			                      language == &language_nim
			                              ? "GC_(?!ref |(en|dis)able|fullCollect)"
			                              : "GC_",
			                      cure, 0, 0),
			              "%s: %s", language->name, cure);
	}
}
END_TEST

ADD_TESTS
{
	tcase_add_loop_test(tests, only_c_and_cxx_are_told_to_call_libgc, 0, CURES);
	tcase_add_loop_test(tests, only_what_keeps_rising_is_growth, 0, SEEDS);
	tcase_add_loop_test(tests, a_trend_equals_a_count_at_every_collection, 0, SEEDS);
	tcase_add_loop_test(tests, a_history_has_each_object_in_the_bin_of_its_birth, 0, SEEDS);
	tcase_add_loop_test(tests, a_history_has_the_highest_collection_of_each_bin, 0, SEEDS);
	tcase_add_test(tests, long_pauses_are_found_but_not_the_census);
	tcase_add_test(tests, a_long_pause_with_nothing_alive_is_put_down_to_the_roots);
}
