#include "record_settings.h"

#include "cli.h"
#include "failure.h"
#include "format/wire.h"
#include "install_paths.h"
#include "preload.h"
#include "record_patterns.h"
#include "unscanned/unscanned.h"

#include <errno.h>
#include <unistd.h>

#define RUNTIME "libgclife.so.0"

bool record_settings_read(struct record_settings *settings, char **arguments, GError **error)
{
	g_autofree char *collect_every = NULL, *sample = NULL;
	const GOptionEntry options[] = {
	        SESSION_OPTIONS(&settings->session),
	        {"deaths", 0, 0, G_OPTION_ARG_FILENAME, &settings->deaths,
	         "Find deaths by 'marks' or by 'finalizer'", "HOW"},
	        {"collect-every", 0, 0, G_OPTION_ARG_FILENAME, &collect_every,
	         "Force a collection each time BYTES have been allocated", "BYTES"},
	        {"sample", 0, 0, G_OPTION_ARG_FILENAME, &sample,
	         "Follow about one object for every BYTES allocated", "BYTES"},
	        {"stacks", 0, 0, G_OPTION_ARG_NONE, &settings->stacks,
	         "Record the call stack of each allocation", NULL},
	        {"heap", 0, 0, G_OPTION_ARG_NONE, &settings->session.heap,
	         "Record who points to whom, near the peak and at exit, for 'gclife why'", NULL},
	        {"hidden-pointers", 0, 0, G_OPTION_ARG_NONE, &settings->hidden_pointers,
	         "Look for pointers to dead objects in memory that libgc does not scan", NULL},
	        {"count", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &settings->count,
	         "Count the calls of the functions that match", "PATTERN"},
	        {"time", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &settings->time,
	         "Count and time the calls of the functions that match", "PATTERN"},
	        {"calls", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &settings->calls,
	         "Record each call of the functions that match", "PATTERN"},
	        G_OPTION_ENTRY_NULL,
	};
	const struct usage usage = {
	        "-- PROGRAM [ARGUMENT...]",
	        "Runs a program and records the birth and death of its objects.", options, true};
	if (!(settings->command = parse_options(arguments, &usage, error)))
		return false;
	if (!settings->deaths && g_getenv(WIRE_ENV_DEATHS) && *g_getenv(WIRE_ENV_DEATHS))
		settings->deaths = g_strdup(g_getenv(WIRE_ENV_DEATHS));
	if (settings->deaths && !g_strv_contains(TEXTS("marks", "finalizer"), settings->deaths))
		return fail(error,
		            "'%s' is no death detector: --deaths and %s take marks or finalizer",
		            settings->deaths, WIRE_ENV_DEATHS);
	if (settings->hidden_pointers && (sample || g_strcmp0(settings->deaths, "finalizer") == 0))
		return fail(
		        error,
		        "--hidden-pointers needs every object, and the mark check; leave out %s",
		        sample ? "--sample" : "--deaths finalizer");
	if (settings->hidden_pointers && !settings->deaths)
		settings->deaths = g_strdup("marks");
	return read_bytes("--collect-every", collect_every, &settings->collect_every, error) &&
	       read_bytes("--sample", sample, &settings->sample, error) &&
	       record_patterns_check(settings, error) &&
	       session_settings_check(&settings->session, error) &&
	       (*settings->command ||
	        fail(error, "record needs a program to run; see 'gclife record --help'"));
}

void record_settings_clear(struct record_settings *settings)
{
	session_settings_clear(&settings->session);
	g_free(settings->deaths);
	g_strfreev(settings->count);
	g_strfreev(settings->time);
	g_strfreev(settings->calls);
	g_strfreev(settings->command);
}

static void set(GStrv *environment, const char *variable, const char *value)
{
	*environment = value ? g_environ_setenv(*environment, variable, value, TRUE)
	                     : g_environ_unsetenv(*environment, variable);
}

static void set_number(GStrv *environment, const char *variable, uint64_t number)
{
	g_autofree char *value = number ? g_strdup_printf("%" G_GUINT64_FORMAT, number) : NULL;
	set(environment, variable, value);
}

static void append(GStrv *environment, const char *variable, const char *item)
{
	const char *before = g_environ_getenv(*environment, variable);
	g_autofree char *value =
	        before && *before ? g_strconcat(before, ":", item, NULL) : g_strdup(item);
	set(environment, variable, value);
}

/* LD_PRELOAD has no way to quote a space or a colon, so such a folder gets another name. */
static char *runtime_to_preload(const char *scratch, GError **error)
{
	g_autofree char *folder = install_path(INSTALL_LIBRARIES, NULL),
	                *alias = g_build_filename(scratch, "lib", NULL);
	bool needs_alias = strpbrk(folder, " :") && symlink(folder, alias) == 0;
	g_autofree char *runtime = g_build_filename(needs_alias ? alias : folder, RUNTIME, NULL);
	if (access(runtime, R_OK) == 0)
		return g_steal_pointer(&runtime);
	fail(error, "%s/%s: %s; gclife must be installed before it is used", folder, RUNTIME,
	     g_strerror(errno));
	return NULL;
}

static void fit_preload(GStrv *environment, char **command, const char *runtime_path,
                        struct program *program)
{
	const struct program_runtime runtime = program_runtime_at(runtime_path);
	const struct program_start start = {.file = *command,
	                                    .searches_path = true,
	                                    .arguments = command,
	                                    .environment = *environment};
	program_inspect(program, &start, &runtime);
	const char *list = g_environ_getenv(*environment, "LD_PRELOAD");
	g_autofree char *fitted = g_malloc(preload_room(list));
	preload_rewrite(fitted, list, preload_form_for(program));
	set(environment, "LD_PRELOAD", *fitted ? fitted : NULL);
}

GStrv record_environment(const struct record_settings *settings, uint64_t token, int ring,
                         const char *scratch, struct program *program, GError **error)
{
	g_autofree char *runtime = runtime_to_preload(scratch, error);
	if (!runtime)
		return NULL;
	GStrv environment = g_get_environ();
	append(&environment, "LD_PRELOAD", runtime);
	g_autofree char *folder = g_path_get_dirname(runtime),
	                *unscanned = g_build_filename(folder, UNSCANNED_FILE, NULL);
	if (settings->hidden_pointers)
		append(&environment, "LD_PRELOAD", unscanned);
	fit_preload(&environment, settings->command, runtime, program);
	set_number(&environment, WIRE_ENV_HIDDEN_POINTERS, settings->hidden_pointers ? 1 : 0);
	/* AddressSanitizer otherwise ends a program into which anything else is preloaded. */
	append(&environment, "ASAN_OPTIONS", "verify_asan_link_order=0");
	/* On a busy machine, LTTng's own three seconds may pass before the daemon has answered. */
	environment = g_environ_setenv(environment, "LTTNG_UST_REGISTER_TIMEOUT", "60000", FALSE);
	set_number(&environment, WIRE_ENV_RECORDING, token);
	g_autofree char *path = ring < 0 ? NULL : g_strdup_printf("/proc/%d/fd/%d", getpid(), ring);
	set(&environment, WIRE_ENV_RING, path ? path : "");
	set(&environment, WIRE_ENV_EVENTS, settings->session.plain ? "plain" : "packed");
	set(&environment, WIRE_ENV_DEATHS, settings->deaths);
	set_number(&environment, WIRE_ENV_COLLECT_EVERY, settings->collect_every);
	set_number(&environment, WIRE_ENV_SAMPLE, settings->sample);
	set_number(&environment, WIRE_ENV_STACKS, settings->stacks ? 1 : 0);
	set_number(&environment, WIRE_ENV_HEAP, settings->session.heap ? 1 : 0);
	record_patterns_pass(settings, &environment);
	return environment;
}
