#include "short_names.h"

#include "shorten.h"

#include <glib.h>

#define CUT_START "...#"
#define CUT_END "..."

enum { CUT_DIGITS = 4, CUT_WIDTH = sizeof CUT_START - 1 + CUT_DIGITS + sizeof CUT_END - 1 };

static size_t columns_of(const char *character)
{
	if ((unsigned char)*character < 0x80)
		return 1;
	const gunichar c = g_utf8_get_char(character);
	return g_unichar_iszerowidth(c) ? 0 : g_unichar_iswide(c) ? 2 : 1;
}

size_t text_columns(const char *text)
{
	size_t columns = 0;
	for (; *text; text = g_utf8_next_char(text))
		columns += columns_of(text);
	return columns;
}

size_t text_bytes_within(const char *text, size_t columns)
{
	const char *at = text;
	for (size_t used = 0; *at && (used += columns_of(at)) <= columns;)
		at = g_utf8_next_char(at);
	return (size_t)(at - text);
}

/* The template arguments that the standard library supplies when the programmer gives none. */
static const char *const default_arguments[] = {
        "std::allocator<",
        "std::char_traits<",
        "std::default_delete<",
        "std::equal_to<",
        "std::hash<",
        "std::less<",
        "std::_Identity<",
        "std::_Select1st<",
        "std::__detail::_Default_ranged_hash",
        "std::__detail::_Hashtable_traits<",
        "std::__detail::_Identity",
        "std::__detail::_Mod_range_hashing",
        "std::__detail::_Prime_rehash_policy",
        "std::__detail::_Select1st",
        "(__gnu_cxx::_Lock_policy)2",
};

/* libgc's allocators are kept, but their argument only repeats the container's. */
static const char *const allocators[] = {"gc_allocator<", "gc_allocator_ignore_off_page<",
                                         "traceable_allocator<"};

/* These are replaced first, since the other tables are written without them. */
static const char *const inline_namespaces[][2] = {
        {"std::__cxx11::", "std::"}, {"std::__1::", "std::"}, {"[abi:cxx11]", ""}};

static const char *const aliases[][2] = {
        {"std::basic_string<char>", "std::string"},
        {"std::basic_string<wchar_t>", "std::wstring"},
        {"std::basic_string_view<char>", "std::string_view"},
        {"std::basic_istream<char>", "std::istream"},
        {"std::basic_ostream<char>", "std::ostream"},
        {"std::basic_stringstream<char>", "std::stringstream"},
        {"std::basic_istringstream<char>", "std::istringstream"},
        {"std::basic_ostringstream<char>", "std::ostringstream"},
};

/* A bracket that is still open in the simplified text. */
struct bracket {
	bool is_standard; /* it holds the arguments of a template of the standard library */
	size_t comma;     /* where the comma before the current argument is; 0 for the first */
};

static bool ends_with_standard_name(const GString *text)
{
	const char *start = text->str + text->len;
	while (start > text->str && (g_ascii_isalnum(start[-1]) || strchr("_:", start[-1])))
		start--;
	return g_str_has_prefix(start, "std::") || g_str_has_prefix(start, "__gnu_cxx::");
}

/* Drops or shortens the template argument with which the text ends. */
static void finish_argument(GString *text, const struct bracket *bracket)
{
	while (text->str[text->len - 1] == ' ')
		g_string_truncate(text, text->len - 1);
	if (!bracket->is_standard || !bracket->comma)
		return;
	const char *argument =
	        text->str + bracket->comma + strspn(text->str + bracket->comma, ", ");
	if (strchr("*&", text->str[text->len - 1]) || g_str_has_suffix(argument, "<void>"))
		return;
	for (size_t i = 0; i < G_N_ELEMENTS(allocators); i++)
		if (g_str_has_prefix(argument, allocators[i]))
			g_string_truncate(text, (size_t)(argument - text->str) +
			                                strlen(allocators[i]) - 1);
	for (size_t i = 0; i < G_N_ELEMENTS(default_arguments); i++)
		if (g_str_has_prefix(argument, default_arguments[i]))
			g_string_truncate(text, bracket->comma);
}

static GString *without_defaults(const char *name)
{
	GString *text = g_string_new(NULL);
	g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(struct bracket));
	for (const char *at = name; *at; at++) {
		struct bracket *last =
		        open->len ? &g_array_index(open, struct bracket, open->len - 1) : NULL;
		if (last && last->is_standard && (*at == ',' || *at == '>')) {
			finish_argument(text, last);
			last->comma = text->len;
		}
		if (*at == '<' || *at == '(')
			g_array_append_vals(
			        open,
			        &(struct bracket){*at == '<' && ends_with_standard_name(text), 0},
			        1);
		else if (last && (*at == '>' || *at == ')'))
			g_array_set_size(open, open->len - 1);
		g_string_append_c(text, *at);
	}
	return text;
}

char *name_simplified(const char *text)
{
	if (!strstr(text, "std::") && !strstr(text, "[abi:"))
		return g_strdup(text);
	g_autoptr(GString) plain = g_string_new(text);
	for (size_t i = 0; i < G_N_ELEMENTS(inline_namespaces); i++)
		g_string_replace(plain, inline_namespaces[i][0], inline_namespaces[i][1], 0);
	GString *simple = without_defaults(plain->str);
	for (size_t i = 0; i < G_N_ELEMENTS(aliases); i++)
		g_string_replace(simple, aliases[i][0], aliases[i][1], 0);
	return g_string_free(simple, FALSE);
}

/* White space does not count, because a line may have been broken anywhere that has some. */
static char *without_spaces(const char *text, size_t length)
{
	GString *kept = g_string_sized_new(length);
	for (size_t i = 0; i < length; i++)
		if (!g_ascii_isspace(text[i]))
			g_string_append_c(kept, text[i]);
	return g_string_free(kept, FALSE);
}

static char *mark_for(const char *hidden, size_t length)
{
	g_autofree char *dense = without_spaces(hidden, length);
	return g_strdup_printf(CUT_START "%0*x" CUT_END, CUT_DIGITS,
	                       (unsigned)(shorten_hash(dense) >> 32) % (1U << 4 * CUT_DIGITS));
}

char *name_cut(const char *name, size_t columns)
{
	const size_t whole = text_columns(name), kept = columns - MIN(columns, CUT_WIDTH);
	if (whole <= MAX(columns, CUT_WIDTH))
		return g_strdup(name);
	const size_t head = text_bytes_within(name, (kept + 1) / 2);
	const char *tail = name + text_bytes_within(name, whole - kept / 2);
	if (text_columns(tail) > kept / 2) /* the cut would halve a wide character */
		tail += text_bytes_within(tail, 2);
	g_autofree char *mark = mark_for(name + head, (size_t)(tail - name) - head);
	return g_strdup_printf("%.*s%s%s", (int)head, name, mark, tail);
}

bool name_is_cut(const char *name)
{
	return strstr(name, CUT_START) != NULL;
}

/* Neither text has white space. `mark` is the place in `given` where a cut may begin. */
static bool is_cut_at(const char *name, const char *given, const char *mark)
{
	if (strlen(mark) < CUT_WIDTH)
		return false;
	const size_t head = (size_t)(mark - given), tail = strlen(mark + CUT_WIDTH);
	if (strlen(name) < head + tail || strncmp(name, given, head) != 0 ||
	    !g_str_has_suffix(name, mark + CUT_WIDTH))
		return false;
	g_autofree char *expected = mark_for(name + head, strlen(name) - head - tail);
	return g_str_has_prefix(mark, expected);
}

bool name_is_shown_as(const char *given, const char *name)
{
	g_autofree char *simple = name_simplified(name),
	                *dense = without_spaces(simple, strlen(simple)),
	                *pasted = without_spaces(given, strlen(given));
	for (const char *mark = pasted; (mark = strstr(mark, CUT_START)); mark++)
		if (is_cut_at(dense, pasted, mark))
			return true;
	return strcmp(dense, pasted) == 0;
}
