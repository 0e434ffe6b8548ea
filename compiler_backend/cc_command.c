#include "cc_command.h"

/* gcc has the same limit. Past it a name is left as it is, for the compiler to refuse. */
enum { MAX_RESPONSE_FILES = 2000 };

enum form {
	FLAG,
	PREFIX,   /* anything may follow in the same word */
	SEPARATE, /* alone, it takes the next word */
	VALUE,    /* either */
};

/* Sorted. An option that is not here is one word that every step may be given. */
static const struct option {
	const char *name;
	enum cc_role role;
	enum form form;
} options[] = {
        {"-###", CC_NO_CODE, FLAG},
        {"--analyze", CC_NO_CODE, FLAG},
        {"--help", CC_NO_CODE, FLAG},
        {"--output", CC_OUTPUT, VALUE},
        {"--param", CC_OTHER, SEPARATE},
        {"--print-", CC_NO_CODE, PREFIX},
        {"--serialize-diagnostics", CC_OTHER, SEPARATE},
        {"--sysroot", CC_OTHER, SEPARATE},
        {"--version", CC_NO_CODE, FLAG},
        {"-A", CC_OTHER, SEPARATE},
        {"-B", CC_OTHER, SEPARATE},
        {"-D", CC_OTHER, SEPARATE},
        {"-E", CC_NO_CODE, FLAG},
        {"-F", CC_OTHER, SEPARATE},
        {"-I", CC_OTHER, SEPARATE},
        {"-L", CC_LINKER, VALUE},
        {"-M", CC_NO_CODE, FLAG},
        {"-MD", CC_UNTRACED, FLAG},
        {"-MF", CC_UNTRACED, VALUE},
        {"-MG", CC_UNTRACED, FLAG},
        {"-MJ", CC_UNTRACED, VALUE},
        {"-MM", CC_NO_CODE, FLAG},
        {"-MMD", CC_UNTRACED, FLAG},
        {"-MP", CC_UNTRACED, FLAG},
        {"-MQ", CC_UNTRACED, VALUE},
        {"-MT", CC_UNTRACED, VALUE},
        {"-P", CC_UNTRACED, FLAG},
        {"-S", CC_STAGE, FLAG},
        {"-T", CC_LINKER, VALUE},
        {"-U", CC_OTHER, SEPARATE},
        {"-Wl,", CC_LINKER, PREFIX},
        {"-Wp,-M", CC_UNTRACED, PREFIX},
        {"-Xassembler", CC_OTHER, SEPARATE},
        {"-Xclang", CC_OTHER, SEPARATE},
        {"-Xlinker", CC_LINKER, VALUE},
        {"-Xpreprocessor", CC_OTHER, SEPARATE},
        {"-arch", CC_OTHER, SEPARATE},
        {"-aux-info", CC_OTHER, SEPARATE},
        {"-c", CC_STAGE, FLAG},
        {"-dumpbase", CC_OTHER, SEPARATE},
        {"-dumpbase-ext", CC_OTHER, SEPARATE},
        {"-dumpdir", CC_OTHER, SEPARATE},
        {"-dumpfullversion", CC_NO_CODE, FLAG},
        {"-dumpmachine", CC_NO_CODE, FLAG},
        {"-dumpspecs", CC_NO_CODE, FLAG},
        {"-dumpversion", CC_NO_CODE, FLAG},
        {"-e", CC_LINKER, SEPARATE},
        {"-fdirectives-only", CC_UNTRACED, FLAG},
        {"-fsyntax-only", CC_NO_CODE, FLAG},
        {"-idirafter", CC_OTHER, SEPARATE},
        {"-imacros", CC_OTHER, SEPARATE},
        {"-imultilib", CC_OTHER, SEPARATE},
        {"-include", CC_OTHER, SEPARATE},
        {"-include-pch", CC_OTHER, SEPARATE},
        {"-iprefix", CC_OTHER, SEPARATE},
        {"-iquote", CC_OTHER, SEPARATE},
        {"-isysroot", CC_OTHER, SEPARATE},
        {"-isystem", CC_OTHER, SEPARATE},
        {"-iwithprefix", CC_OTHER, SEPARATE},
        {"-iwithprefixbefore", CC_OTHER, SEPARATE},
        {"-l", CC_LINKER, VALUE},
        {"-mllvm", CC_OTHER, SEPARATE},
        {"-o", CC_OUTPUT, VALUE},
        {"-print-", CC_NO_CODE, PREFIX},
        {"-rpath", CC_LINKER, SEPARATE},
        {"-specs", CC_OTHER, SEPARATE},
        {"-target", CC_OTHER, SEPARATE},
        {"-u", CC_LINKER, SEPARATE},
        {"-wrapper", CC_OTHER, SEPARATE},
        {"-x", CC_LANGUAGE, VALUE},
        {"-z", CC_LINKER, VALUE},
};

static const struct option *option_for(const char *text)
{
	for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
		bool joins = options[i].form == PREFIX || options[i].form == VALUE;
		if (joins ? g_str_has_prefix(text, options[i].name)
		          : strcmp(text, options[i].name) == 0)
			return &options[i];
	}
	return NULL;
}

/* The compilers' own rules, which are not the shell's: no comments, and \ works within quotes. */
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
		/* A pipe could not be read a second time, by the compiler. */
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

static void assign_roles(struct cc_command *command)
{
	const char *language = "none";
	FOR_EACH_WORD (word, command) {
		if (word->text[0] != '-' || !word->text[1]) {
			bool by_name = strcmp(language, "none") == 0;
			bool is_c = by_name ? g_str_has_suffix(word->text, ".c")
			                    : strcmp(language, "c") == 0;
			word->role = is_c ? CC_SOURCE : CC_INPUT;
			word->language = language;
			continue;
		}
		const struct option *option = option_for(word->text);
		if (!option)
			continue;
		word->role = option->role;
		const char *value = word->text + strlen(option->name);
		if (!*value && option->form >= SEPARATE && word + 1 < word_end) {
			value = (++word)->text;
			word->role = option->role;
		}
		if (option->role == CC_LANGUAGE)
			language = value;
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
}

void cc_command_clear(struct cc_command *command)
{
	g_array_unref(command->words);
}

bool cc_command_has_role(const struct cc_command *command, enum cc_role role)
{
	FOR_EACH_WORD (word, command)
		if (word->role == role)
			return true;
	return false;
}

bool cc_command_has(const struct cc_command *command, const char *const *texts)
{
	FOR_EACH_WORD (word, command)
		if (g_strv_contains(texts, word->text))
			return true;
	return false;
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
