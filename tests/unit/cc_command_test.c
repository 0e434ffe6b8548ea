#include "driver/cc_dependencies.h"
#include "scratch.h"
#include "suites.h"

/* A command, and a letter for the role of each word. */
static const char *const examples[][2] = {
        {"-c a.c -o a.o", "csoo"},
        {"-I b.c -include c.c -Ud.c e.c", "-----s"},
        {"-MD -MF a.c -MTb -Wp,-MMD,c,-DX a.c", "1111-s"},
        {"-x c a.txt - -xnone b.txt", "xxssxi"},
        {"-x c++ a.c", "xxs"},
        {"-x assembler a.c", "xxf"},
        {"a.cpp b.S c.i d.h e.o f.a libg.so.1 dir.c/h", "sfffiiii"},
        {"-l gc -Lx -Wl,-z,now -Xlinker a.c a.o -undef", "lllllli-"},
        {"-E -print-file-name=x -MM", "nnn"},
        {"a.c -o", "so"},
        {"--define-macro X --include a.c --include-directory=b.c c.c", "-----s"},
        {"--language c a.txt --language=c++ b.c --output c.c --output=d.c", "xxsxsooo"},
        {"--compile --assemble --write-dependencies --static --preprocess", "cc1rn"},
        {"-mllvm a.c -march=native b.c -fdebug-compilation-dir c.c -fpic d.c", "---s---s"},
        {"-Xclang -include -Xclang a.h -Xclang -fx -Xclang -DX", "pppp--pp"},
        {"-Xclang -include-pch -Xclang a.pch -Xclang -include -Xclang a.h", "1111pppp"},
        {"-g3 -flto=auto -gcc-toolchain a.c -gen-cdb-fragment-path b.c", "aa--11"},
        {"--new=1 a.c -new b.o -quite-new -c", "-s-i-c"},
        {"-quite-new a.c --compil -fcoverage-mapping @missing", "?s???"},
};

START_TEST(tells_the_roles)
{
	g_auto(GStrv) arguments = g_strsplit(examples[_i][0], " ", 0);
	g_autoptr(GString) roles = g_string_new(NULL);
	struct cc_command command;
	cc_command_read(&command, arguments);
	FOR_EACH_WORD (word, &command)
		g_string_append_c(roles, "-sfiocx1palrn?"[word->role]);
	cc_command_clear(&command);
	ck_assert_str_eq(roles->str, examples[_i][1]);
}
END_TEST

START_TEST(the_table_is_sorted_and_finds_each_option)
{
	for (size_t i = 0; i < cc_option_count; i++) {
		ck_assert_ptr_eq(cc_option_for(cc_options[i].name), &cc_options[i]);
		if (i)
			ck_assert_str_lt(cc_options[i - 1].name, cc_options[i].name);
	}
}
END_TEST

/* A command that names dependency files, and the same with each of them called NEW. */
static const char *const redirections[][2] = {
        {"-Wp,-MMD,a.d,-DX=a.d", "-Wp,-MMD,NEW,-DX=a.d"},
        {"-Wp,-MD -O2 -Wp,a.d -Wp,-MFb.d,-MT,c", "-Wp,-MD -O2 -Wp,NEW -Wp,-MFNEW,-MT,c"},
        {"-Xpreprocessor -MD -Xpreprocessor a,d", "-Xpreprocessor -MD -Xpreprocessor NEW"},
        {"-Xclang -dependency-file -Xclang a.d", "-Xclang -dependency-file -Xclang NEW"},
        {"-Wa,--MD,a.d -Wl,-MD,b", "-Wa,--MD,NEW -Wl,-MD,b"},
        {"-Wl,-z,now,--dependency-file=a.d,,x", "-Wl,-z,now,--dependency-file=NEW,,x"},
        {"-Xlinker --dependency-file --for-linker=a.d",
         "-Xlinker --dependency-file --for-linker=NEW"},
        {"-Wp,-DX -Wall -Xlinker", "-Wp,-DX -Wall -Xlinker"},
};

START_TEST(redirects_dependency_files)
{
	g_auto(GStrv) arguments = g_strsplit(redirections[_i][0], " ", 0);
	g_autoptr(GString) line = g_string_new(NULL);
	struct cc_command command;
	cc_command_read(&command, arguments);
	ck_assert_int_eq(cc_dependencies_redirect(&command, "NEW"),
	                 strstr(redirections[_i][1], "NEW") != NULL);
	FOR_EACH_WORD (word, &command)
		g_string_append_printf(line, " %s", word->text);
	cc_command_clear(&command);
	ck_assert_str_eq(line->str + 1, redirections[_i][1]);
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
	tcase_add_test(tests, the_table_is_sorted_and_finds_each_option);
	tcase_add_loop_test(tests, redirects_dependency_files, 0, G_N_ELEMENTS(redirections));
	tcase_add_loop_test(tests, any_words_survive_a_response_file, 0, SEEDS);
	tcase_add_test(tests, a_response_file_that_names_itself_ends);
}
