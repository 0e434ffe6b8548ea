/* Fits paragraphs, commands and whole texts to the width of a terminal. */
#include "short_names.h"
#include "text.h"
#include "wrap.h"

/* Paragraphs are no wider than WIDEST_PARAGRAPH, even in a pipe, because long lines read badly. */
enum { WIDEST_PARAGRAPH = 95, NARROWEST_TERMINAL = 40, HANGING_INDENT = 2 };

static unsigned width;

void text_set_width(unsigned columns)
{
	width = columns ? MAX(columns, NARROWEST_TERMINAL) : 0;
}

unsigned text_width(void)
{
	return width;
}

void text_append_paragraph(GString *text, const char *lead, const char *sentence)
{
	g_autoptr(GString) safe = g_string_new(NULL);
	text_append_name(safe, sentence);
	g_autofree char *simple = width ? name_simplified(safe->str) : NULL;
	const size_t most = width ? MIN(width, WIDEST_PARAGRAPH) : WIDEST_PARAGRAPH;
	wrap_words(g_string_append(text, lead), simple ? simple : safe->str,
	           (struct margins){text_columns(lead), most, width != 0, false});
}

/*
 * Returns the end of the smallest part of a shell's argument that must stay on one line, and notes
 * whether that is inside single quotes.
 */
static const char *end_of_atom(const char *at, bool *is_quoted)
{
	if (!*is_quoted && g_str_has_prefix(at, "$'")) {
		for (at += 2; *at && *at != '\''; at++)
			at += *at == '\\' && at[1];
		return at + (*at != '\0');
	}
	*is_quoted ^= *at == '\'';
	return g_utf8_next_char(!*is_quoted && *at == '\\' && at[1] ? at + 1 : at);
}

static const char *end_of_argument(const char *at)
{
	for (bool is_quoted = false; *at && (is_quoted || *at != ' ');)
		at = end_of_atom(at, &is_quoted);
	return at;
}

/*
 * Appends an argument that is wider than a line. The shell joins the pieces, since no space stands
 * between them. Returns the column at which the argument ends.
 */
static size_t append_in_pieces(GString *text, const char *argument, size_t column)
{
	bool is_quoted = false;
	for (const char *at = argument, *end; *at; at = end) {
		const bool was_quoted = is_quoted;
		end = end_of_atom(at, &is_quoted);
		g_autofree char *atom = g_strndup(at, (size_t)(end - at));
		if (at > argument && column + text_columns(atom) + strlen(" \\") > width) {
			g_string_append(text, was_quoted ? "'\\\n'" : "\\\n");
			column = was_quoted;
		}
		g_string_append(text, atom);
		column += text_columns(atom);
	}
	return column;
}

void text_append_command(GString *text, const char *lead, const char *command)
{
	g_string_append(text, lead);
	if (!width) {
		g_string_append_printf(text, "%s\n", command);
		return;
	}
	g_autofree char *simple = name_simplified(command);
	const size_t indent = strspn(lead, " ") + 2 * HANGING_INDENT;
	size_t column = text_columns(lead);
	for (const char *at = simple, *end; *at; at = end + strspn(end, " ")) {
		end = end_of_argument(at);
		g_autofree char *argument = g_strndup(at, (size_t)(end - at));
		const size_t needed = 1 + text_columns(argument) + (*end ? strlen(" \\") : 0);
		if (at > simple && column + needed > width) {
			g_string_append_printf(text, " \\\n%*s", (int)indent, "");
			column = indent;
		} else if (at > simple) {
			g_string_append_c(text, ' ');
			column++;
		}
		if (column + needed - 1 > width) {
			column = append_in_pieces(text, argument, column);
		} else {
			g_string_append(text, argument);
			column += text_columns(argument);
		}
	}
	g_string_append_c(text, '\n');
}

/* Returns where a line's last column starts, or null if it has no columns in its first part. */
static const char *last_column(const char *line)
{
	const char *found = NULL, *limit = line + text_bytes_within(line, width * 2 / 3);
	for (const char *at = line + strspn(line, " "); (at = strstr(at, "  "));) {
		at += strspn(at, " ");
		found = at <= limit ? at : found;
	}
	return found;
}

static void append_fitted(GString *text, const char *line, bool is_message)
{
	const size_t spaces = strspn(line, " ");
	const bool is_command = !is_message && g_str_has_prefix(line + spaces, "$ ");
	const char *column = is_command ? line + spaces + strlen("$ ") : last_column(line);
	const char *rest = column ? column : line + spaces;
	g_autofree char *lead = g_strndup(line, (size_t)(rest - line));
	const size_t hanging = !column && (spaces || is_message) ? HANGING_INDENT : 0;
	if (is_command)
		text_append_command(text, lead, rest);
	else
		wrap_words(
		        g_string_append(text, lead), rest,
		        (struct margins){text_columns(lead) + hanging, width, !is_message, false});
}

static void fit(GString *text, bool is_message)
{
	if (!width || !text->len)
		return;
	g_autofree char *valid = g_utf8_make_valid(text->str, -1);
	g_auto(GStrv) lines = g_strsplit(valid, "\n", 0);
	g_string_truncate(text, 0);
	for (char **at = lines; *at; at++) {
		g_autofree char *line = is_message ? g_strdup(*at) : name_simplified(*at);
		if (text_columns(line) > width)
			append_fitted(text, line, is_message);
		else
			g_string_append_printf(text, "%s\n", line);
	}
	g_string_truncate(text, text->len - 1); /* the last piece had no newline */
}

void text_fit(GString *text)
{
	fit(text, false);
}

void text_fit_message(GString *text)
{
	fit(text, true);
}
