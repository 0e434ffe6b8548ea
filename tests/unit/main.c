#include "suites.h"

TCase *all_tests(void)
{
	static TCase *tests;
	return tests ? tests : (tests = tcase_create("units"));
}

int main(void)
{
	Suite *suite = suite_create("gclife");
	tcase_set_timeout(all_tests(), 60);
	suite_add_tcase(suite, all_tests());
	g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
	SRunner *runner = srunner_create(suite);
	srunner_run_all(runner, CK_NORMAL);
	int failed = srunner_ntests_failed(runner);
	srunner_free(runner);
	return failed != 0;
}
