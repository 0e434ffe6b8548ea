#include "environment.h"

#include "memory.h"
#include "variables.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#define PRELOAD "LD_PRELOAD"

static char marker[] = "GCLIFE_CARRIED=1";
static char *const none[] = {NULL};
static char *const *hidden = none;

/* What descendants need. They are copies, since a server may write its title over the originals. */
static char **for_children;
static const char *runtime;

static size_t count_of(char *const *entries)
{
	size_t count = 0;
	while (entries && entries[count])
		count++;
	return count;
}

static bool begins_with(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) == 0;
}

static const char *value_in(char *const *entries, const char *name)
{
	for (; entries && *entries; entries++)
		if (begins_with(*entries, name) && (*entries)[strlen(name)] == '=')
			return *entries + strlen(name) + 1;
	return NULL;
}

const char *environment_get(const char *name)
{
	const char *value = secure_getenv(name);
	return value ? value : value_in(hidden, name);
}

static char **put_all(char **out, char *const *entries)
{
	while (entries && *entries)
		*out++ = *entries++;
	return out;
}

/* Without memory, LTTng still gets the entry and its way to the daemon. */
char **environment_with(char *entry)
{
	static char *least[4];
	struct region copy = {0};
	if (region_reserve(&copy, (count_of(hidden) + count_of(environ) + 2) * sizeof entry)) {
		*put_all(put_all(copy.start, hidden), environ) = entry;
		return copy.start;
	}
	static const char *const names[] = {"LTTNG_HOME", "HOME"};
	for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
		const char *value = environment_get(names[i]);
		least[count_of(least)] = value ? (char *)value - strlen(names[i]) - 1 : NULL;
	}
	least[count_of(least)] = entry;
	return least;
}

/* In a copy, because some languages find the kernel's auxiliary vector after the original's end. */
static void hide_carried(void)
{
	size_t own = 0;
	while (environ[own] && strcmp(environ[own], marker) != 0)
		own++;
	struct region copy = {0};
	if (!environ[own] || !region_reserve(&copy, (own + 1) * sizeof *environ))
		return;
	hidden = environ + own + 1;
	environ = memcpy(copy.start, environ, own * sizeof *environ);
}

static void keep_for_children(const char *start, const char *rest)
{
	char *entry = memory_keep(strlen(start) + strlen(rest) + 1);
	if (entry)
		stpcpy(stpcpy(entry, start), rest);
	for_children[count_of(for_children)] = entry;
}

static void keep_for_children_from(char *const *entries)
{
	for (; *entries; entries++)
		if (begins_with(*entries, "GCLIFE_") || begins_with(*entries, "ASAN_OPTIONS=") ||
		    begins_with(*entries, "LTTNG_UST_REGISTER_TIMEOUT="))
			keep_for_children(*entries, "");
}

void environment_start(void)
{
	if (!environ || getauxval(AT_SECURE))
		return;
	hide_carried();
	Dl_info library;
	if (!environment_get(WIRE_ENV_RECORDING) || !dladdr(marker, &library))
		return;
	runtime = library.dli_fname;
	for_children =
	        memory_keep((count_of(environ) + count_of(hidden) + 2) * sizeof *for_children);
	if (!for_children)
		return;
	keep_for_children_from(environ);
	keep_for_children_from(hidden);
	const char *home = environment_get("LTTNG_HOME");
	if (home || (home = getenv("HOME")))
		keep_for_children("LTTNG_HOME=", home);
}

/* Not where the library is out of reach, as in a chroot, or AddressSanitizer would refuse it. */
static bool can_carry(char *const *entries)
{
	const char *sanitizer = value_in(entries, "ASAN_OPTIONS");
	return !(sanitizer && !strstr(sanitizer, "verify_asan_link_order=0")) &&
	       access(runtime, R_OK) == 0;
}

static size_t pointers_to_carry(char *const *entries)
{
	return count_of(entries) + count_of(for_children) + 3;
}

size_t environment_room_to_carry(char *const *entries)
{
	if (!for_children)
		return 0;
	const char *preload = value_in(entries, PRELOAD);
	if ((preload && strstr(preload, "libgclife.so") && value_in(entries, WIRE_ENV_RECORDING)) ||
	    !can_carry(entries))
		return 0;
	return pointers_to_carry(entries) * sizeof *entries +
	       sizeof PRELOAD "=:" + (preload ? strlen(preload) : 0) + strlen(runtime);
}

/* Of two entries with one name, getenv() takes the first, and the dynamic loader the last. */
char *const *environment_carry(char *const *entries, void *room)
{
	char **out = room, *text = (char *)(out + pointers_to_carry(entries));
	const char *preload = value_in(entries, PRELOAD);
	stpcpy(stpcpy(stpcpy(stpcpy(text, PRELOAD "="), preload ? preload : ""), ":"), runtime);
	out = put_all(out, entries);
	*out++ = marker;
	out = put_all(out, for_children);
	*out++ = text;
	*out = NULL;
	return room;
}
