#include "cc_dependencies.h"

#include "parse/lexer.h"

struct tool {
	const char *list;            /* the option that passes a list with commas */
	const char *const *singles;  /* the options that pass one value each */
	const char *const *separate; /* the tool's options whose next value is the file */
	const char *const *joined;   /* the tool's options that are joined to the file */
};

static const struct tool tools[] = {
        {"-Wp,", TEXTS("-Xpreprocessor", "-Xclang"),
         TEXTS("-MD", "-MMD", "-MF", "--write-dependencies", "--write-user-dependencies",
               "-dependency-file", "-dependency-dot", "-header-include-file"),
         TEXTS("-MF")},
        {"-Wa,", TEXTS("-Xassembler", "--for-assembler"), TEXTS("--MD", "-MD"),
         TEXTS("--MD=", "-MD=")},
        {"-Wl,", TEXTS("-Xlinker", "--for-linker"), TEXTS("--dependency-file", "-dependency-file"),
         TEXTS("--dependency-file=", "-dependency-file=")},
};

/* Returns where a dependency file's name starts within the value, or null. */
static const char *file_in(const struct tool *tool, const char *value, bool *expects_file)
{
	const bool is_file = *expects_file;
	*expects_file = !is_file && g_strv_contains(tool->separate, value);
	if (is_file || *expects_file)
		return is_file ? value : NULL;
	for (const char *const *start = tool->joined; *start; start++)
		if (g_str_has_prefix(value, *start))
			return value + strlen(*start);
	return NULL;
}

static bool redirect_word(const struct tool *tool, struct cc_word *word, const char *path,
                          bool *expects_file)
{
	const bool is_list = word->option && g_str_has_prefix(tool->list, word->option) &&
	                     g_str_has_prefix(word->text, tool->list);
	if (!is_list && !(word->value && g_strv_contains(tool->singles, word->option)))
		return false;
	const char *start = is_list ? word->text + strlen(tool->list) : word->value;
	g_auto(GStrv) values = g_strsplit(start, ",", is_list ? 0 : 1);
	GString *text = g_string_new_len(word->text, start - word->text);
	bool found = false;
	for (char **value = values; *value; value++) {
		const char *file = file_in(tool, *value, expects_file);
		g_string_append_len(text, *value, file ? file - *value : -1);
		g_string_append_printf(text, "%s%s", file ? path : "", value[1] ? "," : "");
		found |= file != NULL;
	}
	word->value = text->str + (word->value - word->text);
	g_free(word->text);
	word->text = g_string_free(text, FALSE);
	return found;
}

bool cc_dependencies_redirect(struct cc_command *command, const char *path)
{
	bool found = false;
	for (size_t i = 0; i < G_N_ELEMENTS(tools); i++) {
		bool expects_file = false;
		FOR_EACH_WORD (word, command)
			found |= redirect_word(&tools[i], word, path, &expects_file);
	}
	return found;
}
