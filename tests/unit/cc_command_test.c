#include "cc_command.h"
#include "scratch.h"
#include "suites.h"

/* A command, and a letter for the role of each word. */
static const char *const examples[][2] = {
        {"-c a.c -o a.o", "csoo"},
        {"-I b.c -include c.c -Ud.c e.c", "-----s"},
        {"-MD -MF a.c -MTb -Wp,-MMD,c a.c", "ddddds"},
        {"-x c a.txt - -xnone b.txt", "xxssxi"},
        {"-x c++ a.c", "xxi"},
        {"-l gc -Lx -Wl,-z,now -Xlinker a.c a.o -undef", "lllllli-"},
        {"-E -print-file-name=x -MM", "nnn"},
        {"a.c -o", "so"},
};

START_TEST(tells_the_roles)
{
	g_auto(GStrv) arguments = g_strsplit(examples[_i][0], " ", 0);
	g_autoptr(GString) roles = g_string_new(NULL);
	struct cc_command command;
	cc_command_read(&command, arguments);
	FOR_EACH_WORD (word, &command)
		g_string_append_c(roles, "-siocxdln"[word->role]);
	cc_command_clear(&command);
	ck_assert_str_eq(roles->str, examples[_i][1]);
}
END_TEST

static void read_response(struct cc_command *command, const char *text)
{
	char *folder = scratch_new(NULL);
	g_autofree char *argument = g_strconcat("@", folder, "/file", NULL);
	ck_assert(
	        g_file_set_contents_full(argument + 1, text ? text : argument, -1, 0, 0600, NULL));
	cc_command_read(command, (char *[]){argument, NULL});
	scratch_remove(folder);
}

START_TEST(any_words_survive_a_response_file)
{
	static const char letters[] = "a \t\n\r\"'\\#$\xc3";
	g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
	char words[8][8] = {0}, *arguments[G_N_ELEMENTS(words) + 1] = {0};
	for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
		for (unsigned j = 0, length = below(random, sizeof *words); j < length; j++)
			words[i][j] = letters[below(random, strlen(letters))];
		arguments[i] = words[i];
	}
	g_autofree char *text = cc_response_text(arguments);
	struct cc_command command;
	read_response(&command, text);
	ck_assert_uint_eq(command.words->len, G_N_ELEMENTS(words));
	for (unsigned i = 0; i < command.words->len; i++)
		ck_assert_str_eq(g_array_index(command.words, struct cc_word, i).text, words[i]);
	cc_command_clear(&command);
}
END_TEST

START_TEST(a_response_file_that_names_itself_ends)
{
	struct cc_command command;
	read_response(&command, NULL);
	ck_assert_uint_eq(command.words->len, 1);
	cc_command_clear(&command);
}
END_TEST

ADD_TESTS
{
	tcase_add_loop_test(tests, tells_the_roles, 0, G_N_ELEMENTS(examples));
	tcase_add_loop_test(tests, any_words_survive_a_response_file, 0, SEEDS);
	tcase_add_test(tests, a_response_file_that_names_itself_ends);
}
