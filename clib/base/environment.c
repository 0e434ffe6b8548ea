#include "environment.h"

#include "format/variables.h"
#include "memory.h"
#include "process.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#define PRELOAD "LD_PRELOAD"
/* AddressSanitizer reads only the first such entry, and without that option refuses a preload. */
#define SANITIZER "ASAN_OPTIONS"
#define SANITIZER_OPTION ":verify_asan_link_order=0"
/* Before the program's own entry, where another has taken its place. */
#define ORIGINAL "GCLIFE_ORIGINAL_"

static char marker[] = "GCLIFE_CARRIED=1";
static char *const none[] = {NULL};
static char *const *hidden = none;

/* What descendants need. They are copies, since a server may write its title over the originals. */
static char **for_children;
static struct program_runtime runtime;

size_t environment_count(char *const *entries)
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

static char **entry_in(char *const *entries, const char *name)
{
	for (; entries && *entries; entries++)
		if (begins_with(*entries, name) && (*entries)[strlen(name)] == '=')
			return (char **)entries;
	return NULL;
}

static const char *value_in(char *const *entries, const char *name)
{
	char *const *entry = entry_in(entries, name);
	return entry ? *entry + strlen(name) + 1 : NULL;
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
	if (region_reserve(&copy, (environment_count(hidden) + environment_count(environ) + 2) *
	                                  sizeof entry)) {
		*put_all(put_all(copy.start, hidden), environ) = entry;
		return copy.start;
	}
	static const char *const names[] = {"LTTNG_HOME", "HOME"};
	for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
		const char *value = environment_get(names[i]);
		least[environment_count(least)] =
		        value ? (char *)value - strlen(names[i]) - 1 : NULL;
	}
	least[environment_count(least)] = entry;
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
	const char *options = value_in(hidden, ORIGINAL SANITIZER);
	char **entry = entry_in(environ, SANITIZER);
	if (options && entry)
		*entry = (char *)options - strlen(SANITIZER "=");
}

static void keep_for_children(const char *start, const char *rest)
{
	char *entry = memory_keep(strlen(start) + strlen(rest) + 1);
	if (entry)
		stpcpy(stpcpy(entry, start), rest);
	for_children[environment_count(for_children)] = entry;
}

static void keep_for_children_from(char *const *entries)
{
	for (; *entries; entries++)
		if ((begins_with(*entries, "GCLIFE_") && !begins_with(*entries, ORIGINAL)) ||
		    begins_with(*entries, SANITIZER "=") ||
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
	runtime = program_runtime_at(library.dli_fname);
	for_children = memory_keep((environment_count(environ) + environment_count(hidden) + 2) *
	                           sizeof *for_children);
	if (!for_children)
		return;
	keep_for_children_from(environ);
	keep_for_children_from(hidden);
	const char *home = environment_get("LTTNG_HOME");
	if (home || (home = getenv("HOME")))
		keep_for_children("LTTNG_HOME=", home);
}

bool environment_can_carry(void)
{
	const int error = errno;
	const bool is_in_reach = !for_children || access(runtime.path, R_OK) == 0;
	errno = error;
	return is_in_reach;
}

/* Null unless they must be replaced. */
static const char *sanitizer_options(char *const *entries)
{
	const char *options = value_in(entries, SANITIZER);
	return options && !strstr(options, &SANITIZER_OPTION[1]) ? options : NULL;
}

static size_t pointers_to_carry(char *const *entries)
{
	return environment_count(entries) + environment_count(for_children) + 4;
}

/* A seccomp filter may kill the process for opening a file. */
void environment_inspect(struct program *program, const struct program_start *start)
{
	if (for_children && !process_is_sandboxed())
		program_inspect(program, start, &runtime);
	else
		*program = (struct program){.kind = PROGRAM_UNKNOWN};
}

static bool lacks_recording(char *const *entries)
{
	const char *preload = value_in(entries, PRELOAD);
	return !preload || !strstr(preload, "libgclife.so") ||
	       !value_in(entries, WIRE_ENV_RECORDING) || sanitizer_options(entries);
}

static size_t room_for_texts(char *const *entries)
{
	const char *options = sanitizer_options(entries);
	size_t room = sizeof PRELOAD "=:" + preload_room(runtime.path);
	for (char *const *entry = entries; (entry = entry_in(entry, PRELOAD)); entry++)
		room += 2 * preload_room(*entry);
	return options ? room + 2 * (sizeof ORIGINAL SANITIZER "=" SANITIZER_OPTION +
	                             strlen(options))
	               : room;
}

struct carrying environment_plan(char *const *entries, const struct program *program)
{
	struct carrying plan = {0};
	if (!for_children)
		return plan;
	const bool is_lacking = lacks_recording(entries);
	/* In a sandbox, the system call of this check is only risked before entries are added. */
	const bool can_carry = (process_is_sandboxed() && !is_lacking) || environment_can_carry();
	plan.form = can_carry ? preload_form_for(program) : PRELOAD_NONE;
	/* A musl program has no runtime to hide added entries, so only its children justify them.
	 */
	plan.adds = plan.form != PRELOAD_NONE && is_lacking &&
	            (program->kind != PROGRAM_OTHER_LIBC || program->starts_others);
	if (plan.adds || (plan.form != PRELOAD_PLAIN && entry_in(entries, PRELOAD)))
		plan.room = pointers_to_carry(entries) * sizeof *entries + room_for_texts(entries);
	return plan;
}

/* Where the next entry and the next text of a new environment go. */
struct cursor {
	char **entry, *text;
};

static void put_own(struct cursor *out, char *const *entries, enum preload_form form)
{
	for (; entries && *entries; entries++) {
		if (form == PRELOAD_PLAIN || !begins_with(*entries, PRELOAD "=")) {
			*out->entry++ = *entries;
			continue;
		}
		const char *before = *entries + strlen(PRELOAD "=");
		char *list = stpcpy(out->text, PRELOAD "="),
		     *end = preload_rewrite(list, before, form);
		if (*list || !*before) /* or else the variable held only gclife's entries */
			*out->entry++ = out->text;
		out->text = end + 1;
	}
}

/* Of two entries with one name, getenv() takes the first, and the dynamic loader the last. */
static void put_carried(struct cursor *out, char **entries, enum preload_form form)
{
	const char *preload = value_in(entries, PRELOAD), *options = sanitizer_options(entries);
	*out->entry++ = marker;
	out->entry = put_all(out->entry, for_children);
	*out->entry++ = out->text;
	char *text = stpcpy(stpcpy(stpcpy(out->text, PRELOAD "="), preload ? preload : ""), ":");
	text = preload_rewrite(text, runtime.path, form) + 1;
	if (options) {
		*out->entry++ = text;
		text = stpcpy(stpcpy(text, ORIGINAL SANITIZER "="), options) + 1;
		*entry_in(entries, SANITIZER) = text;
		stpcpy(stpcpy(stpcpy(text, SANITIZER "="), options), SANITIZER_OPTION);
	}
}

char **environment_carry(char *const *entries, struct carrying plan, void *room)
{
	struct cursor out = {room, (char *)room + pointers_to_carry(entries) * sizeof *entries};
	put_own(&out, entries, plan.form);
	*out.entry = NULL;
	if (plan.adds)
		put_carried(&out, room, plan.form);
	*out.entry = NULL;
	return room;
}
