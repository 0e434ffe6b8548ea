#include "demangle.h"

#include "shorten.h"

#include <glib.h>
#include <setjmp.h>
#include <stdbool.h>

/* A symbol of 500 bytes can stand for a name of gigabytes. */
enum { LONGEST_READ = 64 * LONGEST_FUNCTION, HASH_ROOM = 32 };

struct output {
	GString *name;
	jmp_buf give_up;
};

/* NOLINTNEXTLINE: the C++ runtime's name for it, which has no C header */
int __gcclibcxx_demangle_callback(const char *symbol, void (*take)(const char *, size_t, void *),
                                  void *data);

/* The demangler keeps all its state on the stack. */
static void take(const char *text, size_t length, void *data)
{
	struct output *output = data;
	if (g_string_append_len(output->name, text, (gssize)length)->len > LONGEST_READ)
		longjmp(output->give_up, 1);
}

char *demangle(const char *symbol)
{
	struct output output = {.name = g_string_new(NULL)};
	GString *const name = output.name;
	if (setjmp(output.give_up)) {
		g_string_append_printf(g_string_truncate(name, LONGEST_FUNCTION - HASH_ROOM),
		                       "...#%016" G_GINT64_MODIFIER "x", shorten_hash(symbol));
		return g_string_free(name, FALSE);
	}
	return g_string_free(name,
	                     !g_str_has_prefix(symbol, "_Z") ||
	                             __gcclibcxx_demangle_callback(symbol, take, &output) != 0);
}

char *demangle_crystal(const char *symbol)
{
	static GRegex *method;
	g_autoptr(GMatchInfo) match = NULL;
	if (*symbol != '*' && *symbol != '~')
		return strcmp(symbol, "__crystal_main") == 0 ? g_strdup("top level") : NULL;
	if (*symbol == '~')
		return g_strdup(g_str_has_prefix(symbol, "~proc") ? "block" : symbol + 1);
	if (g_once_init_enter(&method))
		g_once_init_leave(
		        &method,
		        g_regex_new(
		                "^\\*(?:([A-Z(].*?)\\+?(?:@[A-Z].*?)?(?:(#)|(:):))?([a-z_]\\w*[?!=]"
		                "?|[-+*/"
		                "%&|^~<>=!?[\\]]+?)(?::[a-z_]\\w*)*(?:<[A-Z(&].*>)?(?::[A-Z(].*)?$",
		                G_REGEX_RAW, 0, NULL));
	if (!g_regex_match(method, symbol, 0, &match))
		return g_strdup(symbol + 1);
	const char *made = g_strrstr(symbol, ">:");
	g_autofree char *owner = g_match_info_fetch(match, 1), *name = g_match_info_fetch(match, 4);
	/* `Box.new(1)` is called on `Box(T)`, and only its result has the arguments. */
	if (made && strrchr(made, ')') && strcmp(name, "new") == 0 && strchr(owner, '(') &&
	    strncmp(made + 2, owner, strcspn(owner, "(") + 1) == 0)
		return g_strdup_printf("%.*s.new", (int)(strrchr(made, ')') + 1 - (made + 2)),
		                       made + 2);
	g_autofree char *colon = g_match_info_fetch(match, 3);
	return g_match_info_expand_references(match, *colon ? "\\1.\\4" : "\\1\\2\\4", NULL);
}

char *demangle_crystal_variable(const char *symbol)
{
	const char *last = g_strrstr(symbol, "::");
	return last && g_ascii_isupper(*symbol) && (g_ascii_islower(last[2]) || last[2] == '_')
	               ? g_strdup_printf("%.*s::@@%s", (int)(last - symbol), symbol, last + 2)
	               : NULL;
}

char *demangle_mend_crystal(const char *symbol, const char *method)
{
	if (*symbol != '*' || !method ||
	    !g_regex_match_simple("^\\*([A-Z]\\w*::)*[A-Z]\\w*(\\(.*\\))?\\+?$", symbol,
	                          G_REGEX_RAW, 0) ||
	    strchr(symbol, '#') || strstr(symbol, ")::"))
		return NULL;
	const bool is_of_class =
	        g_regex_match_simple("^(new|allocate|malloc)$", method, G_REGEX_RAW, 0);
	return g_strconcat(symbol, is_of_class ? "::" : "#", method, NULL);
}
