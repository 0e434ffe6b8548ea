#include "wrap.h"

#include "short_names.h"

#include <stdint.h>

/* A word that needs a line of its own is still indented by this much, to show that it continues. */
enum { LEAST_INDENT = 2 };
/* A remark in parentheses stays on one line if it has at most this many bytes. */
enum { SHORT_REMARK = 32 };

/* Returns the bracket that closes the one at `open`, or `open` itself if none does. */
static const char *closing_bracket(const char *open)
{
	const int close = *open == '<' ? '>' : *open == '(' ? ')' : ']';
	unsigned depth = 0;
	for (const char *at = open; *at; at++) {
		depth += *at == *open;
		if (*at == close && --depth == 0)
			return at;
	}
	return open;
}

/* Returns the quote that closes the one at `open`, or `open` itself if none does. */
static const char *closing_quote(const char *open)
{
	for (const char *at = open + 1; (at = strchr(at, '\'')); at++)
		if (!g_ascii_isalnum(at[1]))
			return at;
	return open;
}

/* Returns whether the single space at `space` is inside a type's name, or before a unit. */
static bool is_binding(const char *word, const char *space)
{
	static const char *const prefixes[] = {"struct", "union",    "class", "enum",
	                                       "const",  "unsigned", "->",    "."};
	const size_t length = (size_t)(space - word);
	for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
		if (length >= strlen(prefixes[i]) && length <= strlen(prefixes[i]) + 1 &&
		    g_str_has_prefix(space - strlen(prefixes[i]), prefixes[i]) &&
		    (length == strlen(prefixes[i]) || *word == '('))
			return true;
	static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "ns", "us", "ms", "s"};
	for (size_t i = 0; i < G_N_ELEMENTS(units) && g_ascii_isdigit(space[-1]); i++)
		if (g_str_has_prefix(space + 1, units[i]) &&
		    !g_ascii_isalnum(space[1 + strlen(units[i])]))
			return true;
	/* Crystal's `Array(Int32) buffer` is another type than `Array(Int32)`. */
	return space[1] == '*' || space[1] == '&' ||
	       (space[-1] == ')' && g_str_has_prefix(space, " buffer"));
}

/* A bracket belongs to a name if it follows a letter at once. Otherwise it is punctuation. */
static const char *end_of_word(const char *word)
{
	const char *at = *word == '\'' ? closing_quote(word) : word;
	if (*word == '(' && closing_bracket(word) - word < SHORT_REMARK)
		at = closing_bracket(word);
	for (; *at && (*at != ' ' || is_binding(word, at)); at++)
		if (strchr("<([", *at) && at > word && !strchr(" (", at[-1]))
			at = closing_bracket(at);
	return at;
}

char *wrap_first_word(const char *words)
{
	return g_strndup(words, (size_t)(end_of_word(words) - words));
}

/* Returns the next text that stays on one line, as a new string. */
static char *next_piece(const char *words, struct margins margins)
{
	const char *gap = margins.keeps_columns ? strstr(words, "  ") : NULL;
	g_autofree char *column =
	        !margins.keeps_columns
	                ? NULL
	                : g_strndup(words, gap ? (size_t)(gap - words) : strlen(words));
	if (column && text_columns(column) <= margins.width - LEAST_INDENT)
		return g_steal_pointer(&column);
	return wrap_first_word(words);
}

static size_t last_line_columns(const GString *text)
{
	const char *newline = memrchr(text->str, '\n', text->len);
	return text_columns(newline ? newline + 1 : text->str);
}

static void break_line(GString *text, size_t indent)
{
	while (text->len && text->str[text->len - 1] == ' ')
		g_string_truncate(text, text->len - 1);
	if (text->len && text->str[text->len - 1] != '\n')
		g_string_append_c(text, '\n');
	g_string_append_printf(text, "%*s", (int)indent, "");
}

void wrap_words(GString *text, const char *words, struct margins margins)
{
	size_t column = last_line_columns(text);
	for (const char *at = words + strspn(words, " "), *end = words; *at;
	     at = end + strspn(end, " ")) {
		size_t gap = (size_t)(at - end);
		g_autofree char *whole = next_piece(at, margins),
		                *word = name_cut(whole, margins.cuts ? margins.width - LEAST_INDENT
		                                                     : SIZE_MAX);
		end = at + strlen(whole);
		const size_t columns = text_columns(word);
		const bool fits_a_line = columns <= margins.width;
		if (column + gap + columns > margins.width && (fits_a_line || at > words)) {
			column = fits_a_line ? MIN(margins.indent, margins.width - columns)
			                     : margins.indent;
			gap = 0;
			break_line(text, column);
		}
		g_string_append_printf(text, "%*s%s", (int)gap, "", word);
		column += gap + columns;
	}
	g_string_append_c(text, '\n');
}
