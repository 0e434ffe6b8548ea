/* The list of mapped ranges, against an array that has an owner for each page. */
#include "suites.h"

#include "unscanned/mapped.h"

enum { PAGES = 600, PAGE = 4096, STEPS = 3000 };

static const char *page_at(size_t page)
{
	return (const char *)((page + 1) * PAGE);
}

static void paint(const struct unscanned *range, void *data)
{
	const void **owners = data;
	const size_t first = (uintptr_t)range->start / PAGE - 1;
	for (size_t page = first; page < first + range->size / PAGE; page++) {
		ck_assert_ptr_null(owners[page]);
		owners[page] = range->caller;
	}
}

START_TEST(ranges_are_cut_and_replaced)
{
	g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
	const void *expected[PAGES] = {0};
	mapped_remove(page_at(0), (size_t)PAGES * PAGE);
	for (uintptr_t step = 1; step <= STEPS; step++) {
		const size_t count = (size_t)g_rand_int_range(random, 1, step % 50 ? 6 : 200),
		             first = (size_t)g_rand_int_range(random, 0,
		                                              (gint32)(PAGES - count + 1));
		const void *owner = g_rand_boolean(random) ? (const void *)step : NULL;
		bool had_any = false;
		for (size_t page = first; page < first + count; page++) {
			had_any |= expected[page] != NULL;
			expected[page] = owner;
		}
		ck_assert_int_eq(mapped_remove(page_at(first), count * PAGE) != NULL, had_any);
		if (owner)
			mapped_add((struct unscanned){page_at(first), count * PAGE, owner, true});
	}
	const void *listed[PAGES] = {0};
	mapped_visit(paint, listed);
	ck_assert_mem_eq(listed, expected, sizeof expected);
}
END_TEST

ADD_TESTS
{
	tcase_add_loop_test(tests, ranges_are_cut_and_replaced, 0, SEEDS);
}
