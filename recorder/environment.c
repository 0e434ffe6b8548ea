#include "environment.h"

#include "bound.h"
#include "contexts.h"
#include "format/wire.h"
#include "preload.h"
#include "preloads.h"

#include <unistd.h>

#define RUNTIME "libgclife.so.0"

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

static void set_patterns(GStrv *environment, const struct record_settings *settings)
{
	static const char *const variables[] = {WIRE_ENV_PATTERNS};
	for (unsigned kind = 0; kind < RECORD_PATTERN_KINDS; kind++) {
		g_autofree char *lines = settings->patterns[kind]
		                                 ? g_strjoinv("\n", settings->patterns[kind])
		                                 : NULL;
		if (lines)
			set(environment, variables[kind], lines);
	}
	set(environment, WIRE_ENV_CALL_EVENTS,
	    contexts_need_plain_calls(settings->session) ? "plain" : "packed");
}

static uint64_t heap_setting(const struct session_settings *session)
{
	const bool may_lack_births = session->flight || session->rotate || session->discard;
	return !session->heap ? 0 : may_lack_births ? 1 : WIRE_HEAP_BY_IDS;
}

GStrv record_environment(const struct record_settings *settings, uint64_t token, int ring,
                         const char *scratch, struct program *program, GError **error)
{
	g_autofree char *runtime = preloads_path(RUNTIME, scratch, error);
	if (!runtime)
		return NULL;
	GStrv environment = g_get_environ();
	preloads_append(&environment, "LD_PRELOAD", runtime);
	g_autofree char *folder = g_path_get_dirname(runtime),
	                *unscanned = g_build_filename(folder, UNSCANNED_FILE, NULL);
	if (settings->hidden_pointers)
		preloads_append(&environment, "LD_PRELOAD", unscanned);
	fit_preload(&environment, settings->command, runtime, program);
	set_number(&environment, WIRE_ENV_HIDDEN_POINTERS, settings->hidden_pointers ? 1 : 0);
	/* AddressSanitizer otherwise ends a program into which anything else is preloaded. */
	preloads_append(&environment, "ASAN_OPTIONS", "verify_asan_link_order=0");
	/* On a busy machine, LTTng's own three seconds may pass before the daemon has answered. */
	environment = g_environ_setenv(environment, "LTTNG_UST_REGISTER_TIMEOUT", "60000", FALSE);
	set_number(&environment, WIRE_ENV_RECORDING, token);
	g_autofree char *path = ring < 0 ? NULL : g_strdup_printf("/proc/%d/fd/%d", getpid(), ring);
	set(&environment, WIRE_ENV_RING, path ? path : "");
	set(&environment, WIRE_ENV_EVENTS, settings->session->plain ? "plain" : "packed");
	set(&environment, WIRE_ENV_DEATHS, settings->deaths);
	set_number(&environment, WIRE_ENV_COLLECT_EVERY, settings->collect_every);
	set_number(&environment, WIRE_ENV_SAMPLE, settings->sample);
	set_number(&environment, WIRE_ENV_STACKS, settings->stacks ? 1 : 0);
	set_number(&environment, WIRE_ENV_HEAP, heap_setting(settings->session));
	set_number(&environment, WIRE_ENV_KEEP_SITES, bound_of(settings->session) ? 1 : 0);
	set_number(&environment, WIRE_ENV_VALUES, settings->session->values ? 1 : 0);
	set_patterns(&environment, settings);
	return environment;
}
