#include "suites.h"

#include "text/short_names.h"
#include "text/text.h"

static const char *const spellings[][2] = {
        {"std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >",
         "std::string"},
        {"std::__1::vector<int, std::__1::allocator<int>>::push_back(int const&)",
         "std::vector<int>::push_back(int const&)"},
        {"std::unique_ptr<A, std::default_delete<A> > make[abi:cxx11]()",
         "std::unique_ptr<A> make()"},
        {"std::vector<A*, gc_allocator<A*> >", "std::vector<A*, gc_allocator>"},
        {"std::set<int, std::less<void>, std::allocator<int> >", "std::set<int, std::less<void>>"},
        {"std::set<int, std::greater<int> >", "std::set<int, std::greater<int>>"},
        {"Mine<int, std::allocator<int> >", "Mine<int, std::allocator<int> >"},
        {"f(int, std::less<int>, int)", "f(int, std::less<int>, int)"},
        {"std::function<void (int, std::hash<int>)>", "std::function<void (int, std::hash<int>)>"},
};

START_TEST(only_the_standard_librarys_defaults_are_dropped)
{
	g_autofree char *simple = name_simplified(spellings[_i][0]);
	ck_assert_str_eq(simple, spellings[_i][1]);
}
END_TEST

static char *random_name(GRand *random)
{
	static const char *const pieces[] = {"a", "Node", "::", "<", ">",       "(",     ")",  ", ",
	                                     "'", "注",   "é",  "*", "e\u0301", "std::", "12", " "};
	GString *name = g_string_new("x");
	for (unsigned count = below(random, 90); count; count--)
		g_string_append(name, pieces[below(random, G_N_ELEMENTS(pieces))]);
	return g_string_free(g_string_append_c(name, 'x'), FALSE);
}

START_TEST(a_cut_name_fits_and_stands_only_for_its_own)
{
	g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
	for (int i = 0; i < 50; i++) {
		const size_t columns = 20 + below(random, 60);
		g_autofree char *name = random_name(random), *other = random_name(random),
		                *simple = name_simplified(name), *cut = name_cut(simple, columns);
		ck_assert_uint_le(text_columns(cut), columns);
		ck_assert(g_utf8_validate(cut, -1, NULL) && name_is_shown_as(cut, name));
		ck_assert(strcmp(name, other) == 0 || !name_is_shown_as(cut, other));
	}
}
END_TEST

START_TEST(any_table_and_any_paragraph_fit)
{
	g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
	g_autoptr(GString) text = g_string_new(NULL);
	const unsigned width = 40 + below(random, 60);
	text_set_width(width);
	struct table table = table_new((const char *[]){"alive bytes", "change", "born", "change",
	                                                "median if gone", "type", NULL});
	table.is_compact = _i % 2;
	for (unsigned row = 0; row < 20; row++) {
		g_autofree char *name = random_name(random),
		                *indented =
		                        g_strdup_printf("%*s%s", (int)below(random, 30), "", name);
		for (unsigned column = 1; column < table.columns; column++)
			table_add(&table, text_count(below(random, 1 << 20)).text);
		table_add(&table, indented);
		text_append_paragraph(text, "INCOMPLETE: ", name);
	}
	table_finish(&table, text);
	text_set_width(0);
	g_auto(GStrv) lines = g_strsplit(text->str, "\n", 0);
	for (char **line = lines; *line; line++)
		ck_assert_msg(text_columns(*line) <= width, "%s", *line);
}
END_TEST

ADD_TESTS
{
	tcase_add_loop_test(tests, only_the_standard_librarys_defaults_are_dropped, 0,
	                    G_N_ELEMENTS(spellings));
	tcase_add_loop_test(tests, a_cut_name_fits_and_stands_only_for_its_own, 0, SEEDS);
	tcase_add_loop_test(tests, any_table_and_any_paragraph_fit, 0, SEEDS);
}
