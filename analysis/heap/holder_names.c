#include "holder_names.h"

#include "text/short_names.h"

const char *const root_kind_names[ROOT_KINDS] = {"uncollectable",   "global",         "registered",
                                                 "stack",           "mark_procedure", "collector",
                                                 "finalizer_cycle", "unknown"};
const char holder_kind_shared[] = "shared", holder_kind_object[] = "object";

enum name_fit name_fit(const char *given, const char *name)
{
	if (!given || !name || !*given)
		return FIT_NONE;
	if (!g_str_has_suffix(name, given))
		return name_is_shown_as(given, name) ? FIT_EXACT : FIT_NONE;
	const size_t start = strlen(name) - strlen(given);
	return !start ? FIT_EXACT : strchr(" :@/.", name[start - 1]) ? FIT_SHORT : FIT_NONE;
}

/* Without its dot a field counts as a short form, so that a root or a type of that name comes
 * first. */
enum name_fit field_fit(const char *given, const char *field)
{
	if (!given || !field)
		return FIT_NONE;
	g_autofree char *plain =
	        g_strndup(field, strlen(field) - (g_str_has_suffix(field, "[]") ? 2 : 0));
	const bool has_dot = *given == '.';
	if (!name_fit(given + has_dot, field) && !name_fit(given + has_dot, plain))
		return FIT_NONE;
	return has_dot ? FIT_EXACT : FIT_SHORT;
}

char *root_name_in_any_run(const char *name)
{
	static const char start[] = "stack of thread ";
	if (!g_str_has_prefix(name, start))
		return g_strdup(name);
	const char *number = name + strlen(start);
	return g_strconcat("stack of a thread", number + strspn(number, "0123456789"), NULL);
}
