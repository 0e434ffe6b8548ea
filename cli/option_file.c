#include "option_file.h"

#include "failure.h"
#include "text/text.h"

/*
 * A value may begin with a part in quotes, as it would in a shell. Otherwise a `#` begins a
 * comment, except within the name before a `=`, since Crystal has names such as `Cart#add`.
 */
static const char line_form[] =
        "^\\s*(?:(?:--)?(?<name>[^\\s=#]+)\\s*(?:=\\s*)?"
        "(?:(?<quote>['\"])(?<quoted>.*?)\\k<quote>)?"
        "(?<rest>(?:[^#=]|(?<=\\S)#(?=\\S[^#]*=))*+(?:=[^#]*)?))?(?:#.*)?\\z";

struct source {
	const GOptionEntry *options;
	const char *own_name, *folder;
	const GRegex *form;
	bool has_options;
};

static void append_value(GStrv *values, char *value)
{
	const unsigned count = *values ? g_strv_length(*values) : 0;
	*values = g_renew(char *, *values, count + 2);
	(*values)[count] = value;
	(*values)[count + 1] = NULL;
}

static bool set_value(const struct source *source, const GOptionEntry *option, const char *value,
                      GError **error)
{
	const bool is_relative =
	        strcmp(option->arg_description, "DIR") == 0 && !g_path_is_absolute(value);
	g_autofree char *name = g_strconcat("--", option->long_name, NULL),
	                *copy = is_relative ? g_build_filename(source->folder, value, NULL)
	                                    : g_strdup(value);
	if (option->arg == G_OPTION_ARG_CALLBACK)
		return ((GOptionArgFunc)option->arg_data)(name, copy, NULL, error);
	if (option->arg == G_OPTION_ARG_FILENAME_ARRAY)
		append_value(option->arg_data, g_steal_pointer(&copy));
	else if (!*(char **)option->arg_data)
		*(char **)option->arg_data = g_steal_pointer(&copy);
	return true;
}

static bool refuse_name(const struct source *source, const char *name, GError **error)
{
	g_autoptr(GString) known = g_string_new(NULL);
	for (const GOptionEntry *option = source->options; option->long_name; option++)
		if (strcmp(option->long_name, source->own_name) != 0)
			g_string_append_printf(known, "%s%s", known->len ? ", " : "",
			                       option->long_name);
	return fail(error, "a line cannot begin with '%s'; choose from %s", name, known->str);
}

static bool set_option(const struct source *source, const char *name, const char *value,
                       GError **error)
{
	const GOptionEntry *option = source->options;
	while (option->long_name && strcmp(option->long_name, name) != 0)
		option++;
	if (!option->long_name || strcmp(name, source->own_name) == 0)
		return refuse_name(source, name, error);
	if (option->arg != G_OPTION_ARG_NONE)
		return *value ? set_value(source, option, value, error)
		              : fail(error, "%s needs a value: %s", name, option->arg_description);
	*(gboolean *)option->arg_data = TRUE;
	return !*value || fail(error, "%s takes no value, but has '%s'", name, value);
}

static bool take_line(struct source *source, const char *line, GError **error)
{
	g_autoptr(GMatchInfo) match = NULL;
	if (!g_regex_match(source->form, line, 0, &match))
		return fail(error, "'%s' does not begin with the name of an option", line);
	g_autofree char *name = g_match_info_fetch_named(match, "name"),
	                *quoted = g_match_info_fetch_named(match, "quoted"),
	                *rest = g_match_info_fetch_named(match, "rest");
	if (!name || !*name)
		return true;
	g_autofree char *value = g_strconcat(quoted ? quoted : "", g_strchomp(rest), NULL);
	source->has_options = true;
	return set_option(source, name, value, error);
}

bool option_file_read(const char *path, const GOptionEntry *options, const char *own_name,
                      GError **error)
{
	static const char byte_order_mark[] = "\xef\xbb\xbf";
	g_autofree char *text = NULL;
	const char *end;
	size_t length;
	if (!g_file_get_contents(path, &text, &length, error))
		return false;
	if (!g_utf8_validate_len(text, length, &end)) {
		text[end - text] = '\0';
		return fail(error,
		            "%s:%u: this is not text in UTF-8; save the file in that encoding",
		            path, text_count_lines(text) + 1);
	}
	g_autoptr(GRegex) form = g_regex_new(line_form, 0, 0, NULL);
	g_autofree char *folder = g_path_get_dirname(path);
	struct source source = {options, own_name, folder, form, false};
	g_auto(GStrv) lines = g_regex_split_simple(
	        "\r\n|\r|\n",
	        text + (g_str_has_prefix(text, byte_order_mark) ? strlen(byte_order_mark) : 0), 0,
	        0);
	for (char **line = lines; *line; line++)
		if (!take_line(&source, *line, error)) {
			g_prefix_error(error, "%s:%td: ", path, line - lines + 1);
			return false;
		}
	return source.has_options || fail(error, "%s has no options", path);
}
