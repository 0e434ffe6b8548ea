/* Patterns against a plain matcher, and conditions against C's own operators. */
#include "pattern.h"
#include "suites.h"

static const struct gclife_function method = {"zoo", "Cage.[]=", "index,weight", "", 1, 2, NULL};

START_TEST(names_and_parts)
{
	static const struct {
		const char *text;
		bool matches;
	} cases[] = {{"*", true},
	             {"zoo:", true},
	             {":[]=", true},
	             {"/2", true},
	             {"z?o:Cage.*/*", true},
	             {" Cage.[]=\r\n", true},
	             {"\\*", false},
	             {"zoo", false},
	             {"Cage", false},
	             {"*/1", false},
	             {"[]", false},
	             {"* if arg2 > 1", true},
	             {"* if arg3 > 1", false},
	             {"* if size > 1", false},
	             {"* with return, caller to me", true}};
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		struct pattern pattern;
		ck_assert_pstr_eq(pattern_parse(&pattern, cases[i].text), NULL);
		ck_assert_msg(pattern_matches(&pattern, &method) == cases[i].matches, "%s",
		              cases[i].text);
	}
}
END_TEST

START_TEST(malformed_ones_get_a_reason)
{
	g_autofree char *too_long = g_strnfill(PATTERN_MAX + 1, 'a');
	const char *texts[] = {
	        "",       " ",          "a:b:c",      "a/",           "a/x",
	        "a/1/2",  "a/99999",    "a\\",        "a b",          "a if",
	        "a if n", "a if n = 1", "a if n > x", "a if n > nan", "a if n > 1 and",
	        "a with", "a with all", "a to",       too_long};
	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		ck_assert_msg(pattern_parse(&(struct pattern){0}, texts[i]), "%s", texts[i]);
}
END_TEST

static char *word(GRand *random, const char *letters)
{
	char *text = g_strnfill(1 + below(random, 4), 'a');
	for (char *at = text; *at; at++)
		*at = letters[below(random, strlen(letters))];
	return text;
}

START_TEST(wildcards_match_as_glib_does)
{
	g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
	for (unsigned round = 0; round < 500; round++) {
		g_autofree char *text = word(random, "a[]**?"), *name = word(random, "a[]");
		struct pattern pattern;
		ck_assert_ptr_null(pattern_parse(&pattern, text));
		ck_assert_msg(pattern_matches(&pattern, &(struct gclife_function){"m", name, "", "",
		                                                                  0, 0, NULL}) ==
		                      g_pattern_match_simple(text, name),
		              "%s on %s", text, name);
	}
}
END_TEST

START_TEST(and_binds_before_or)
{
	static const char *const signs[] = {"==", "!=", "<", "<=", ">", ">="};
	g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
	for (unsigned round = 0; round < 200; round++) {
		const int given[] = {(int)below(random, 5) - 2, (int)below(random, 5) - 2};
		g_autoptr(GString) text = g_string_new("* if");
		bool any = false, all = true;
		for (unsigned left = 1 + below(random, PATTERN_TERMS); left--;) {
			const unsigned place = below(random, 2), sign = below(random, 6),
			               is_or = below(random, 2);
			const int a = given[place], b = (int)below(random, 5) - 2;
			g_string_append_printf(text, " %s%s%d %s", place ? "weight" : "arg1",
			                       signs[sign], b,
			                       !left   ? ""
			                       : is_or ? "or"
			                               : "&&");
			all &= (bool[]){a == b, a != b, a<b, a <= b, a> b, a >= b}[sign];
			any |= all && (is_or || !left);
			all |= is_or;
		}
		struct pattern pattern;
		ck_assert_ptr_null(pattern_parse(&pattern, text->str));
		const struct gclife_value arguments[] = {{GCLIFE_IS_SIGNED, {.integer = given[0]}},
		                                         {GCLIFE_IS_REAL, {.real = given[1]}}};
		ck_assert_msg(pattern_holds(&pattern, pattern_places(&pattern, &method),
		                            arguments) == any,
		              "%s", text->str);
	}
}
END_TEST

ADD_TESTS
{
	tcase_add_test(tests, names_and_parts);
	tcase_add_test(tests, malformed_ones_get_a_reason);
	tcase_add_loop_test(tests, wildcards_match_as_glib_does, 0, SEEDS);
	tcase_add_loop_test(tests, and_binds_before_or, 0, SEEDS);
}
