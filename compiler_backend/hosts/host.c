/* The list of the hosts, and the ways to choose and apply one. */
#include "host.h"

#include "format/variables.h"
extern const struct host host_crystal, host_nim, host_nimble, host_nit, host_shards, host_stalin,
        host_v;

const struct host *const hosts[] = {&host_c,      &host_cxx, &host_crystal, &host_shards, &host_nim,
                                    &host_nimble, &host_nit, &host_stalin,  &host_v,      NULL};

const struct host *host_for_command(const char *command)
{
	const struct host *const *host = hosts;
	while (*host && g_strcmp0((*host)->command, command) != 0)
		host++;
	return *host;
}

/* g++ compiles a .c file as C++, unless -x says otherwise. */
const struct host *host_for_source(const struct host *host, const struct cc_word *source)
{
	return strcmp(source->language, host_cxx.dialect.language) == 0 ||
	                       (host == &host_cxx &&
	                        strcmp(source->chosen, host_c.dialect.language) != 0)
	               ? &host_cxx
	               : &host_c;
}

const struct host *host_for_preprocessed(const char *text)
{
	return strstr(text, "\nextern \"C\" {") ? &host_cxx : &host_c;
}

GString *host_rewrite(const char *text, size_t length, const char *file, const struct host *host,
                      enum traced what, struct marks *marks, GError **error)
{
	struct unit unit = {.file = file, .marks = marks};
	if (unit_read(&unit, text, length, host->language, error)) {
		if (what & TRACE_OBJECTS)
			host->instrument(&unit);
		if (what & TRACE_CALLS && host->add_breakpoints)
			host->add_breakpoints(&unit);
	}
	GString *result = unit.splices->len ? unit_apply(&unit, text, length) : NULL;
	if (result && what & TRACE_SHAPES && host->shape_rules.is_own_variable)
		shapes_append(result, &unit, &host->shape_rules);
	unit_clear(&unit);
	return result;
}

char *host_unmangle(const char *language, const char *symbol)
{
	char *name = NULL;
	for (const struct host *const *host = hosts; *host && !name; host++)
		if ((*host)->unmangle && (!*language || strcmp((*host)->language, language) == 0))
			name = (*host)->unmangle(symbol);
	return name;
}

/*
 * A build tool runs the compiler of its language, so the names of all that language's hosts count.
 * A list that a build around this one has set is kept.
 */
void launch_leave_tools_unrecorded(struct launch *launch, const struct host *host)
{
	g_autoptr(GString) tools = g_string_new(launch_get(launch, WIRE_ENV_BUILD_TOOLS, ""));
	g_string_append_printf(tools, "%s%s", tools->len ? ":" : "", basename(launch->program));
	for (const struct host *const *each = hosts; *each; each++) {
		const struct host *kin = *each;
		if (g_strcmp0(kin->language, host->language) != 0)
			continue;
		g_string_append_printf(tools, ":%s:%s", kin->command,
		                       basename(launch_get(launch, kin->variable, kin->command)));
		if (kin->tools)
			g_string_append_printf(tools, ":%s", kin->tools);
	}
	launch_set(launch, WIRE_ENV_BUILD_TOOLS, tools->str);
}
