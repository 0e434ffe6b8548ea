/* Property tests take their seed from Check's loop index, so a failure names it. */
#ifndef GCLIFE_SUITES_H
#define GCLIFE_SUITES_H

#include <check.h>
#include <glib.h>

enum { SEEDS = 20 };

void add_c_types_tests(TCase *tests);
void add_cc_command_tests(TCase *tests);
void add_ledger_tests(TCase *tests);
void add_names_tests(TCase *tests);
void add_packed_tests(TCase *tests);
void add_rewriter_tests(TCase *tests);
void add_views_tests(TCase *tests);

static inline unsigned below(GRand *random, size_t limit)
{
	return (unsigned)g_rand_int_range(random, 0, (int)limit);
}

#endif
