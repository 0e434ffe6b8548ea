#include "suites.h"

int main(void)
{
	Suite *suite = suite_create("gclife");
	TCase *tests = tcase_create("units");
	tcase_set_timeout(tests, 60);
	add_c_types_tests(tests);
	add_cc_command_tests(tests);
	add_ledger_tests(tests);
	add_names_tests(tests);
	add_packed_tests(tests);
	add_rewriter_tests(tests);
	add_views_tests(tests);
	suite_add_tcase(suite, tests);
	g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
	SRunner *runner = srunner_create(suite);
	srunner_run_all(runner, CK_NORMAL);
	int failed = srunner_ntests_failed(runner);
	srunner_free(runner);
	return failed != 0;
}
