/* Property tests take their seed from Check's loop index, so a failure names it. */
#ifndef GCLIFE_SUITES_H
#define GCLIFE_SUITES_H

#include <check.h>
#include <glib.h>

enum { SEEDS = 20 };

TCase *all_tests(void);

/* Opens the function in which a file adds its tests to `tests`. */
#define ADD_TESTS                                                                                  \
	static void add_tests(TCase *tests);                                                       \
	__attribute__((constructor)) static void register_tests(void)                              \
	{                                                                                          \
		add_tests(all_tests());                                                            \
	}                                                                                          \
	static void add_tests(TCase *tests)

static inline unsigned below(GRand *random, size_t limit)
{
	return (unsigned)g_rand_int_range(random, 0, (int)limit);
}

#endif
