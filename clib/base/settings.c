#include "settings.h"

#include "environment.h"
#include "format/variables.h"

#include <errno.h>
#include <stdlib.h>

struct settings settings;

static bool is_set_to(const char *name, const char *value)
{
	const char *text = environment_get(name);
	return text && strcmp(text, value) == 0;
}

static uint64_t number_in(const char *name)
{
	const char *text = environment_get(name);
	return text ? strtoull(text, NULL, 10) : 0;
}

/*
 * A command such as `gclife crystal --trace run` builds a program and then runs it. The compiler
 * may use libgc too, but a recording of that command is meant for the program. So the command sets
 * a variable to the names of its tools, separated by colons, and a process with one of those names
 * records no objects.
 */
static bool is_build_tool(void)
{
	const char *list = environment_get(WIRE_ENV_BUILD_TOOLS),
	           *name = program_invocation_short_name;
	for (size_t length; list && *list; list += length + (list[length] == ':')) {
		length = strcspn(list, ":");
		if (length && length == strlen(name) && memcmp(list, name, length) == 0)
			return true;
	}
	return false;
}

void settings_read(void)
{
	settings.recording = number_in(WIRE_ENV_RECORDING);
	settings.has_recorder = settings.recording && environment_get(WIRE_ENV_RING);
	settings.kinds = (is_set_to(WIRE_ENV_EVENTS, "plain") ? 0 : KIND_PACKED) |
	                 (is_set_to(WIRE_ENV_EVENTS, "packed") ? 0 : KIND_PLAIN);
	if (is_build_tool())
		settings.kinds = 0;
	if (is_set_to(WIRE_ENV_DEATHS, "marks"))
		settings.deaths = DEATHS_MARKS;
	if (is_set_to(WIRE_ENV_DEATHS, "finalizer"))
		settings.deaths = DEATHS_FINALIZER;
	settings.collect_every = number_in(WIRE_ENV_COLLECT_EVERY);
	settings.sample = number_in(WIRE_ENV_SAMPLE);
	settings.stacks = number_in(WIRE_ENV_STACKS) != 0;
	settings.has_no_types = is_set_to(WIRE_ENV_TYPES, "0");
	settings.has_no_lines = is_set_to(WIRE_ENV_LINES, "0");
	settings.finds_hidden_pointers = number_in(WIRE_ENV_HIDDEN_POINTERS) != 0;
	settings.heap = number_in(WIRE_ENV_HEAP) != 0;
	settings.heap_has_sites = number_in(WIRE_ENV_KEEP_SITES) ||
	                          (settings.heap && number_in(WIRE_ENV_HEAP) != WIRE_HEAP_BY_IDS);
	/* Only `gclife record` makes sure that the trace is private. */
	settings.values = settings.has_recorder && number_in(WIRE_ENV_VALUES);
}
