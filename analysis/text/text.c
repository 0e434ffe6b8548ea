#include "text.h"

G_GNUC_PRINTF(1, 2) static struct figure figure(const char *format, ...)
{
	struct figure result;
	va_list arguments;
	va_start(arguments, format);
	g_vsnprintf(result.text, sizeof result.text, format, arguments);
	va_end(arguments);
	return result;
}

struct figure text_count(double count)
{
	g_autoptr(GString) digits = g_string_new(figure("%.0f", count).text);
	for (gssize at = (gssize)digits->len - 3; at > 0; at -= 3)
		g_string_insert_c(digits, at, ',');
	return figure("%s", digits->str);
}

const char *text_plural(double count)
{
	return count > 0.5 && count < 1.5 ? "" : "s";
}

static struct figure scaled(double value, const char *const *units)
{
	for (; value >= 999.5 && units[1]; units++)
		value /= 1000;
	return figure(value < 999.5 ? "%.3g %s" : "%.0f %s", value, *units);
}

struct figure text_bytes(double bytes)
{
	return scaled(bytes, (const char *const[]){"B", "kB", "MB", "GB", "TB", NULL});
}

struct figure text_time(uint64_t nanoseconds)
{
	return nanoseconds ? scaled((double)nanoseconds,
	                            (const char *const[]){"ns", "us", "ms", "s", NULL})
	                   : figure("0");
}

struct figure text_share(double part, double whole)
{
	if (part <= 0)
		return figure("-");
	double percent = 100 * part / whole;
	if (percent < 1)
		return figure("<1%%");
	return percent > 99 && part < whole ? figure(">99%%") : figure("%.0f%%", percent);
}

static bool needs_spelling_out(gunichar c)
{
	return g_unichar_iscntrl(c) || g_unichar_type(c) == G_UNICODE_FORMAT;
}

void text_append_json(GString *text, const char *json, size_t length)
{
	const char *copied = json, *end = json + length;
	for (const char *at = json; at < end; at = g_utf8_next_char(at)) {
		const gunichar c = (unsigned char)*at < 0x7f ? ' ' : g_utf8_get_char(at);
		if (c == ' ' || !needs_spelling_out(c))
			continue;
		g_string_append_len(text, copied, at - copied);
		g_autofree gunichar2 *units = g_ucs4_to_utf16(&c, 1, NULL, NULL, NULL);
		for (const gunichar2 *unit = units; *unit; unit++)
			g_string_append_printf(text, "\\u%04x", *unit);
		copied = g_utf8_next_char(at);
	}
	g_string_append_len(text, copied, end - copied);
}

void text_append_name(GString *text, const char *name)
{
	for (const char *at = name; *at; at = g_utf8_next_char(at)) {
		if (g_ascii_isprint(*at)) {
			g_string_append_c(text, *at);
			continue;
		}
		gunichar c = g_utf8_get_char(at);
		if (needs_spelling_out(c))
			g_string_append_printf(text, "\\u%04x", c);
		else
			g_string_append_unichar(text, c);
	}
}

/* Quotes an argument that has unprintable characters, in the shell's $'…' form. */
static void append_spelt_out(GString *text, const char *argument)
{
	g_autofree char *escaped = g_strescape(argument, NULL);
	g_autoptr(GString) inside = g_string_new(escaped);
	g_string_replace(inside, "'", "\\'", 0);
	g_string_append_printf(text, "$'%s'", inside->str);
}

void text_append_argument(GString *text, const char *argument)
{
	g_autofree char *quoted = g_shell_quote(argument), *valid = g_utf8_make_valid(argument, -1);
	g_autoptr(GString) shown = g_string_new(NULL);
	text_append_name(shown, valid);
	if (strcmp(shown->str, argument) != 0)
		append_spelt_out(text, argument);
	else if (g_regex_match_simple("^[A-Za-z0-9_./:+-]+$", argument, 0, 0))
		g_string_append(text, argument);
	else
		g_string_append(text, quoted);
}

unsigned text_count_lines(const char *text)
{
	unsigned count = 0;
	for (const char *at = text; (at = strchr(at, '\n')); at++)
		count++;
	return count;
}
