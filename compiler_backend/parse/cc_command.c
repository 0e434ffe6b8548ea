#include "cc_command.h"

#include "lexer.h"

/* gcc has the same limit. Any further @file is left for the compiler to refuse. */
enum { MAX_RESPONSE_FILES = 2000 };

/* Reads one word. Unlike the shell, compilers allow no comments, and \ escapes in any quotes. */
static char *next_in_response(const char **at)
{
	const char *c = *at;
	while (g_ascii_isspace(*c))
		c++;
	if (!*c)
		return NULL;
	GString *word = g_string_new(NULL);
	for (char quote = 0; *c && (quote || !g_ascii_isspace(*c)); c++)
		if (*c == '\\' && c[1])
			g_string_append_c(word, *++c);
		else if (*c == quote)
			quote = 0;
		else if (!quote && (*c == '"' || *c == '\''))
			quote = *c;
		else
			g_string_append_c(word, *c);
	*at = c;
	return g_string_free(word, FALSE);
}

static void read_response_files(struct cc_command *command)
{
	for (unsigned i = 0, files = 0; i < command->words->len && files < MAX_RESPONSE_FILES;) {
		const char *text = g_array_index(command->words, struct cc_word, i).text;
		g_autofree char *contents = NULL;
		/* If we read a pipe here, the compiler could not read it again. */
		if (*text != '@' || !g_file_test(text + 1, G_FILE_TEST_IS_REGULAR) ||
		    !g_file_get_contents(text + 1, &contents, NULL, NULL)) {
			i++;
			continue;
		}
		g_array_remove_index(command->words, i);
		const char *at = contents + (g_str_has_prefix(contents, "\xef\xbb\xbf") ? 3 : 0);
		struct cc_word word = {0};
		for (unsigned place = i; (word.text = next_in_response(&at)); place++)
			g_array_insert_val(command->words, place, word);
		command->had_response_file = true;
		files++;
	}
}

/* Returns the language that a file's suffix implies, as -x names it. Null for a linker input. */
static const char *language_of(const char *file)
{
	static const char *const languages[][2] = {
	        {"c", " c "},
	        {"c++", " C CC CPP CXX c++ cc cp cpp cxx "},
	        {"c++-module", " cppm "},
	        {"objective-c", " M m mm "},
	        {"cuda", " cu "},
	        {"cpp-output", " i ii mi mii "},
	        {"c-header", " H HPP h h++ hh hp hpp hxx tcc "},
	        {"assembler", " S s sx "},
	        {"ir", " bc ll "},
	        {"f95", " F F03 F08 F90 F95 FOR f f03 f08 f90 f95 for "},
	};
	const char *dot = strrchr(file, '.');
	g_autofree char *suffix = g_strdup_printf(" %s ", dot ? dot + 1 : "");
	for (size_t i = 0; i < G_N_ELEMENTS(languages); i++)
		if (strstr(languages[i][1], suffix))
			return languages[i][0];
	return NULL;
}

static void assign_file(struct cc_word *word, const char *chosen)
{
	word->chosen = chosen;
	word->language = strcmp(chosen, "none") == 0 ? language_of(word->text) : chosen;
	word->role = !word->language                                      ? CC_INPUT
	             : g_strv_contains(TEXTS("c", "c++"), word->language) ? CC_SOURCE
	                                                                  : CC_FOREIGN;
}

/* Returns the option's last word, which is its value if that is a separate word. */
static struct cc_word *assign_option(struct cc_word *word, const struct cc_option *option,
                                     const struct cc_word *end)
{
	const char *rest = word->text + strlen(option->name);
	word->role = option->role;
	word->option = option->name;
	if (option->form == CC_FLAG)
		return word;
	if (*rest || option->form == CC_PREFIX || word + 1 == end) {
		word->value = rest + (*rest && option->form == CC_SEPARATE);
		return word;
	}
	word++;
	word->role = option->role;
	word->option = option->name;
	word->value = word->text;
	return word;
}

static bool is_option(const struct cc_word *word)
{
	return word->text[0] == '-' && word->text[1];
}

/*
 * An unknown option is unsafe if the next word looks like a source file, since that word may be the
 * option's value. A linker input is safe, because every run keeps it beside the option. An unknown
 * long option is also unsafe if gcc would accept it as an abbreviation.
 */
static bool may_be_misread(const struct cc_word *unknown, const struct cc_word *end,
                           const char *chosen)
{
	if (strchr(unknown->text, '='))
		return false;
	for (size_t i = 0; unknown->text[1] == '-' && i < cc_option_count; i++)
		if (g_str_has_prefix(cc_options[i].name, unknown->text))
			return true;
	const struct cc_word *next = unknown + 1;
	return next < end && !is_option(next) &&
	       (strcmp(chosen, "none") != 0 || language_of(next->text));
}

static void assign_roles(struct cc_command *command)
{
	const char *chosen = "none";
	FOR_EACH_WORD (word, command) {
		const struct cc_option *option = cc_option_for(word->text);
		if (option)
			word = assign_option(word, option, word_end);
		else if (!is_option(word) && *word->text != '@')
			assign_file(word, chosen);
		else if (*word->text == '@' || may_be_misread(word, word_end, chosen))
			word->role = CC_UNSURE;
		if (word->role == CC_LANGUAGE)
			chosen = word->value;
	}
}

/*
 * clang applies the options after -Xclang even to preprocessed input, so they need their own roles.
 * CMake uses -Xclang to pass both a precompiled header and that header's source. Later runs keep
 * only the source, because a precompiled header cannot come after gclife.h.
 */
static void find_preprocessor_options(struct cc_command *command)
{
	struct cc_word *precompiled = NULL;
	bool is_value = false;
	FOR_EACH_WORD (word, command) {
		if (g_strcmp0(word->option, "-Xclang") != 0 || word->value != word->text)
			continue;
		const struct cc_option *option = is_value ? NULL : cc_option_for(word->value);
		const char *name = option ? option->name : "";
		const bool is_wanted =
		        g_strv_contains(TEXTS("-D", "-imacros", "-include", "-include-pch"), name);
		if (is_value || is_wanted)
			word[-1].role = word->role = CC_PREPROCESSOR;
		is_value = is_wanted && strcmp(name, word->value) == 0;
		if (precompiled && word == precompiled + 4 && strcmp(name, "-include") == 0)
			for (struct cc_word *each = precompiled - 1; each < word - 1; each++)
				each->role = CC_FIRST_RUN;
		if (strcmp(name, "-include-pch") == 0)
			precompiled = word;
	}
}

static void clear_word(void *word)
{
	g_free(((struct cc_word *)word)->text);
}

void cc_command_read(struct cc_command *command, char *const *arguments)
{
	*command = (struct cc_command){.words = g_array_new(FALSE, FALSE, sizeof(struct cc_word))};
	g_array_set_clear_func(command->words, clear_word);
	for (; *arguments; arguments++) {
		struct cc_word word = {.text = g_strdup(*arguments)};
		g_array_append_val(command->words, word);
	}
	read_response_files(command);
	assign_roles(command);
	find_preprocessor_options(command);
}

void cc_command_clear(struct cc_command *command)
{
	g_array_unref(command->words);
}

const struct cc_word *cc_command_last(const struct cc_command *command, enum cc_role role)
{
	const struct cc_word *last = NULL;
	FOR_EACH_WORD (word, command)
		if (word->role == role)
			last = word;
	return last;
}

const char *cc_command_value(const struct cc_command *command, const char *start)
{
	const char *value = NULL;
	FOR_EACH_WORD (word, command)
		if (g_str_has_prefix(word->text, start))
			value = word->text + strlen(start);
	return value;
}

char *cc_response_text(char *const *arguments)
{
	GString *text = g_string_new(NULL);
	for (; *arguments; arguments++) {
		g_string_append_c(text, '"');
		for (const char *c = *arguments; *c; c++)
			g_string_append_printf(text, strchr("\"\\", *c) ? "\\%c" : "%c", *c);
		g_string_append(text, "\"\n");
	}
	return g_string_free(text, FALSE);
}

const char *cc_command_output(const struct cc_command *command)
{
	const struct cc_word *output = cc_command_last(command, CC_OUTPUT);
	return output ? output->value : "a.out";
}

bool cc_word_is_standard_input(const struct cc_word *word)
{
	return word->language && g_strv_contains(TEXTS("-", "/dev/stdin"), word->text);
}
