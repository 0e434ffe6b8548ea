#include "environment.h"

#include "format/variables.h"
#include "memory.h"
#include "process.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#define PRELOAD "LD_PRELOAD"
/*
 * AddressSanitizer refuses to start after another preloaded library unless it has this option. It
 * reads only the first ASAN_OPTIONS entry, so the program's own entry must be replaced.
 */
#define SANITIZER "ASAN_OPTIONS"
#define SANITIZER_OPTION ":verify_asan_link_order=0"
/*
 * A replaced entry of the program's is passed along with this prefix, so that it can be restored.
 */
#define ORIGINAL "GCLIFE_ORIGINAL_"

/* The entries after this one were added by the runtime. `hidden` points to them. */
static char marker[] = "GCLIFE_CARRIED=1";
static char *const none[] = {NULL};
static char *const *hidden = none;

/*
 * The entries that descendants need. They are copies, because a server may overwrite the original
 * strings with its process title.
 */
static char **for_children;
static struct program_runtime runtime;

size_t environment_count(char *const *entries)
{
	size_t count = 0;
	while (entries && entries[count])
		count++;
	return count;
}

static char **entry_in(char *const *entries, const char *name)
{
	for (; entries && *entries; entries++)
		if (text_starts_with(*entries, name) && (*entries)[strlen(name)] == '=')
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

/*
 * If no memory is available, the result holds only the new entry and the variables by which LTTng
 * finds its daemon.
 */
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

/*
 * Removes the marker and the entries after it from the program's environment. The array is copied
 * and not truncated in place, because some languages find the kernel's auxiliary vector by walking
 * past the end of the original array.
 */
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
		if ((text_starts_with(*entries, "GCLIFE_") &&
		     !text_starts_with(*entries, ORIGINAL)) ||
		    text_starts_with(*entries, SANITIZER "=") ||
		    text_starts_with(*entries, "LTTNG_UST_REGISTER_TIMEOUT="))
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

/* Returns the value of ASAN_OPTIONS if it lacks SANITIZER_OPTION, and null otherwise. */
static const char *sanitizer_options(char *const *entries)
{
	const char *options = value_in(entries, SANITIZER);
	return options && !strstr(options, &SANITIZER_OPTION[1]) ? options : NULL;
}

static size_t pointers_to_carry(char *const *entries)
{
	return environment_count(entries) + environment_count(for_children) + 4;
}

/* In a sandbox the program is not inspected, because opening a file may kill the process. */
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
	/*
	 * This check makes a system call. In a sandbox, that is risked only if entries are missing.
	 */
	const bool can_carry = (process_is_sandboxed() && !is_lacking) || environment_can_carry();
	plan.form = can_carry ? preload_form_for(program) : PRELOAD_NONE;
	/*
	 * A musl program cannot load the runtime, which would hide the added entries. So such a
	 * program gets them only if it starts other programs.
	 */
	plan.adds = plan.form != PRELOAD_NONE && is_lacking &&
	            (program->kind != PROGRAM_OTHER_LIBC || program->starts_others);
	if (plan.adds || (plan.form != PRELOAD_PLAIN && entry_in(entries, PRELOAD)))
		plan.room = pointers_to_carry(entries) * sizeof *entries + room_for_texts(entries);
	return plan;
}

/* The places at which the next pointer and the next string of a new environment are written. */
struct cursor {
	char **entry, *text;
};

static void put_own(struct cursor *out, char *const *entries, enum preload_form form)
{
	for (; entries && *entries; entries++) {
		if (form == PRELOAD_PLAIN || !text_starts_with(*entries, PRELOAD "=")) {
			*out->entry++ = *entries;
			continue;
		}
		const char *before = *entries + strlen(PRELOAD "=");
		char *list = stpcpy(out->text, PRELOAD "="),
		     *end = preload_rewrite(list, before, form);
		/* Drop the variable if it held only gclife's libraries. */
		if (*list || !*before)
			*out->entry++ = out->text;
		out->text = end + 1;
	}
}

/*
 * Appends the marker and the recording's variables. When a name occurs twice, getenv() uses the
 * first entry and the dynamic loader uses the last. So a second LD_PRELOAD loads the runtime while
 * the program still sees its own value.
 */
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
