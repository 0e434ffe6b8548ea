/* How gclife tune --measure chooses among settings, on fixed figures. */
#include "suites.h"

#include "tune/measurement.h"

enum { RUNS = 5, MB = 1000 * 1000, MS = 1000 * 1000 };

struct sketch {
	double processor_ms[RUNS];
	double memory_mb;
	uint64_t collections;
	double waiting_ms; /* the elapsed time beyond the processor's */
	bool has_failed;
};

static const struct sketch usual = {{100, 96, 104, 101, 99}, 60, 50, 0, false};

/* Returns the number of the chosen sketch, from 1, or 0 if the usual settings are to stay. */
static int chosen_of(const struct sketch *sketches, unsigned count, uint64_t most_heap)
{
	struct measurement measurement;
	measurement_start(&measurement, "program", most_heap);
	for (unsigned i = 0; i <= count; i++) {
		const struct sketch *sketch = i ? &sketches[i - 1] : &usual;
		measurement_add(&measurement, (struct gc_settings){.divisor = i});
		struct contender *contender = &measurement.all[i];
		contender->log = (struct gc_log){sketch->collections,
		                                 (uint64_t)(sketch->memory_mb * MB), false};
		contender->failure = sketch->has_failed ? g_strdup("ran out of memory") : NULL;
		for (const double *ms = sketch->processor_ms; ms < sketch->processor_ms + RUNS;
		     ms++)
			contender_add_run(contender, (double[]){(*ms + sketch->waiting_ms) * MS,
			                                        *ms * MS, sketch->memory_mb * MB});
	}
	measurement_choose(&measurement);
	const int chosen =
	        measurement.recommended ? (int)(measurement.recommended - measurement.all) : 0;
	measurement_clear(&measurement);
	return chosen;
}

static const struct {
	struct sketch sketch;
	uint64_t most_heap;
	bool is_chosen;
} singles[] = {
        /* Faster, despite one outlier. */
        {{{80, 81, 140, 79, 82}, 90, 5, 0, false}, 0, true},
        /* Within the spread of the usual runs. */
        {{{98, 95, 103, 99, 97}, 90, 5, 0, false}, 0, false},
        /* Faster by chance, since the setting changed nothing. */
        {{{80, 81, 83, 79, 82}, 60, 50, 0, false}, 0, false},
        /* Less processor time, but a longer wait. */
        {{{80, 81, 83, 79, 82}, 90, 5, 40, false}, 0, false},
        /* Faster because it failed. */
        {{{10, 10, 10, 10, 10}, 20, 5, 0, true}, 0, false},
        /* Faster, but above the default bound, or the user's. */
        {{{80, 81, 83, 79, 82}, 200, 5, 0, false}, 0, false},
        {{{80, 81, 83, 79, 82}, 90, 5, 0, false}, 70 * (uint64_t)MB, false},
        /* Smaller at no cost in time; smaller and slower; and the same when the bound requires it.
         */
        {{{100, 97, 103, 101, 99}, 20, 200, 0, false}, 0, true},
        {{{120, 117, 123, 121, 119}, 20, 200, 0, false}, 0, false},
        {{{120, 117, 123, 121, 119}, 20, 200, 0, false}, 30 * (uint64_t)MB, true},
};

START_TEST(a_measured_setting_is_recommended_only_for_a_real_gain)
{
	ck_assert_int_eq(chosen_of(&singles[_i].sketch, 1, singles[_i].most_heap),
	                 singles[_i].is_chosen);
}
END_TEST

START_TEST(of_the_fastest_measured_settings_the_smallest_is_recommended)
{
	const struct sketch sketches[] = {{{60, 60, 60, 60, 60}, 120, 2, 0, false},
	                                  {{62, 62, 62, 62, 62}, 90, 4, 0, false},
	                                  {{80, 80, 80, 80, 80}, 70, 20, 0, false}};
	ck_assert_int_eq(chosen_of(sketches, G_N_ELEMENTS(sketches), 0), 2);
}
END_TEST

ADD_TESTS
{
	tcase_add_loop_test(tests, a_measured_setting_is_recommended_only_for_a_real_gain, 0,
	                    G_N_ELEMENTS(singles));
	tcase_add_test(tests, of_the_fastest_measured_settings_the_smallest_is_recommended);
}
