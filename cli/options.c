#include "options.h"

#include "failure.h"
#include "messages.h"

/* GLib prints a command's --help through this. */
static void print_help(const char *text)
{
	print_fitted(text, stdout);
}

GStrv parse_options(char **arguments, const struct usage *usage, GError **error)
{
	g_autofree char *name = g_strconcat("gclife ", arguments[0], NULL);
	g_autoptr(GOptionContext) context = g_option_context_new(usage->parameters);
	g_auto(GStrv) rest = g_strdupv(arguments);
	g_set_prgname(name);
	g_set_print_handler(print_help);
	g_option_context_set_summary(context, usage->summary);
	g_option_context_add_main_entries(context, usage->options, NULL);
	g_option_context_set_strict_posix(context, usage->ends_at_first_operand);
	if (!g_option_context_parse_strv(context, &rest, error)) {
		g_autoptr(GError) cause = g_steal_pointer(error);
		g_set_error(error, cause->domain, cause->code, "%s; see '%s --help'",
		            cause->message, name);
		return NULL;
	}
	return g_strdupv(rest + 1 + (g_strcmp0(rest[1], "--") == 0));
}

enum { MAX_BYTES_BITS = 48 };

bool read_bytes(const char *option, const char *text, uint64_t *bytes, GError **error)
{
	if (!text)
		return true;
	static const char units[] = "kmg";
	char *end = NULL;
	uint64_t number = g_ascii_isdigit(*text) ? g_ascii_strtoull(text, &end, 10) : 0;
	const char *unit = number && *end ? strchr(units, g_ascii_tolower(*end)) : NULL;
	unsigned shift = unit ? 10 * (unsigned)(unit - units + 1) : 0;
	if (!number || end[unit != NULL] || number >> (MAX_BYTES_BITS - shift))
		return fail(
		        error,
		        "%s %s: give a number of bytes from 1 to 256 TiB, such as 65536, 64k or 4M",
		        option, text);
	*bytes = number << shift;
	return true;
}

bool read_id(const char *text, const char *what, pid_t *id, GError **error)
{
	guint64 number = 0;
	const bool is_id = g_ascii_string_to_unsigned(text, 10, 1, INT_MAX, &number, NULL);
	*id = (pid_t)number;
	return is_id || fail(error, "'%s' is not the id of a %s", text, what);
}

bool require_folders(char *const *operands, const char *command, GError **error)
{
	return *operands || fail(error, "%s needs the folder of a trace; see 'gclife %s --help'",
	                         command, command);
}
