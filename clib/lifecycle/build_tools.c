/*
 * A command such as `gclife crystal --trace run` builds a program and runs it. The compiler may use
 * libgc too, but a recording of that command is meant for the program. So the command names its
 * tools in GCLIFE_BUILD_TOOLS, with colons between, and a process of such a name records no
 * objects.
 */
#include "base/environment.h"
#include "base/runtime.h"
#include "start.h"

#include <errno.h>

static bool is_listed(const char *name, const char *list)
{
	for (size_t length; *list; list += length + (list[length] == ':')) {
		length = strcspn(list, ":");
		if (length && length == strlen(name) && memcmp(list, name, length) == 0)
			return true;
	}
	return false;
}

__attribute__((constructor)) static void leave_out_build_tool(void)
{
	const char *tools = environment_get("GCLIFE_BUILD_TOOLS");
	if (!tools || !is_listed(program_invocation_short_name, tools))
		return;
	runtime_prepare(); /* This reads the settings, if no other constructor has yet. */
	settings.kinds = 0;
}
