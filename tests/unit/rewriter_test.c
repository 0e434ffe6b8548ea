#include "hosts/host.h"
#include "suites.h"

static GString *rewrite(const char *command, const char *text, size_t length, GError **error)
{
	const struct host *host = host_for_command(command);
	return host_rewrite(text, length, "input.c", host, TRACE_OBJECTS | TRACE_CALLS, NULL,
	                    error);
}

/* Set GOLDEN_UPDATE to write the expected files anew. */
START_TEST(matches_the_golden_file)
{
	if (!hosts[_i]->instrument) /* a build tool */
		return;
	const char *command = hosts[_i]->command;
	g_autofree char *input = g_strdup_printf("%s/%s.c", g_getenv("GOLDEN"), command);
	g_autofree char *output = g_strdup_printf("%s/%s.expected", g_getenv("GOLDEN"), command);
	g_autofree char *text = NULL, *expected = NULL;
	ck_assert_msg(g_file_get_contents(input, &text, NULL, NULL), "each host needs %s", input);
	g_autoptr(GString) result = rewrite(command, text, strlen(text), NULL);
	ck_assert_msg(result, "the host found nothing to rewrite in %s", input);
	if (g_getenv("GOLDEN_UPDATE"))
		g_file_set_contents(output, result->str, -1, NULL);
	ck_assert(g_file_get_contents(output, &expected, NULL, NULL));
	ck_assert_msg(strcmp(result->str, expected) == 0, "the rewrite differs from %s", output);
}
END_TEST

START_TEST(names_the_line_that_it_cannot_follow)
{
	static const char text[] = "void f(void) {\n#line 40 \"other.c\"\n\nGC_malloc(1];\n}";
	g_autoptr(GError) error = NULL;
	ck_assert_ptr_null(rewrite("cc", text, strlen(text), &error));
	ck_assert_str_eq(error->message, "other.c:41: this ']' has no matching bracket");
}
END_TEST

static const char *const fragments[] = {
        "GC_malloc",
        "GC_realloc",
        "newObj",
        "nit_alloc",
        "NEW_x",
        "sizeof",
        "struct",
        "typedef",
        "p",
        "q",
        "*",
        ",",
        ";",
        "=",
        "->",
        ".",
        "\n",
        "\\\n",
        " ",
        "/*)*/",
        "// (\n",
        "\"(\"",
        "')'",
        "1e+",
        "\n#line 3 \"a\"\n",
        "return",
        "for",
        "NTI.name=\"ref A\"",
};

/* NOLINTNEXTLINE(misc-no-recursion) */
static void append_soup(GString *text, GRand *random, int depth)
{
	for (unsigned i = below(random, 9); i > 0; i--) {
		const char *pair = (const char *[]){"()", "()", "[]", "{}"}[below(random, 4)];
		g_string_append_printf(text, "%s ",
		                       fragments[below(random, G_N_ELEMENTS(fragments))]);
		if (depth && below(random, 3) == 0) {
			append_soup(g_string_append_c(text, pair[0]), random, depth - 1);
			g_string_append_c(text, pair[1]);
		}
	}
}

static unsigned lines_in(const char *text, const char *end)
{
	unsigned count = 0;
	for (; text < end; text++)
		count += *text == '\n';
	return count;
}

START_TEST(any_text_keeps_its_lines_and_its_brackets)
{
	g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
	unsigned rewritten = 0;
	for (unsigned round = 0; round < 400; round++) {
		g_autoptr(GString) text = g_string_new("void f(int n) {");
		g_autoptr(GError) error = NULL;
		append_soup(text, random, 4);
		g_string_append_c(text, '}');
		if (round % 8 == 7)
			text->str[below(random, text->len)] = (char)below(random, 256);
		g_autoptr(GString) result =
		        rewrite(TEXTS("cc", "nim", "nitc", "stalin")[round % 7 % 4], text->str,
		                text->len, NULL);
		if (!result || round % 8 == 7)
			continue;
		rewritten++;
		ck_assert_uint_eq(lines_in(result->str, strstr(result->str, "\n# 1 \"<gclife>")),
		                  lines_in(text->str, text->str + text->len));
		G_GNUC_UNUSED g_autoptr(GString) again =
		        rewrite("cc", result->str, result->len, &error);
		ck_assert_msg(!error, "%s", result->str);
	}
	ck_assert_uint_gt(rewritten, 20);
}
END_TEST

ADD_TESTS
{
	tcase_add_loop_test(tests, matches_the_golden_file, 0, (int)g_strv_length((char **)hosts));
	tcase_add_test(tests, names_the_line_that_it_cannot_follow);
	tcase_add_loop_test(tests, any_text_keeps_its_lines_and_its_brackets, 0, SEEDS);
}
