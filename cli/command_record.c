/* gclife record */
#include "cli.h"
#include "failure.h"
#include "lttng_loading.h"
#include "record_patterns.h"
#include "recorder/run.h"
#include "recorder/serve/server.h"
#include "recording.h"
#include "session_options.h"
#include "untraced.h"

static bool read_settings(char **arguments, struct record_settings *settings,
                          struct session_options *session, GError **error)
{
	g_autofree char *collect_every = NULL, *sample = NULL;
	const GOptionEntry options[] = {
	        SESSION_OPTIONS(session),
	        {"deaths", 0, 0, G_OPTION_ARG_FILENAME, &settings->deaths,
	         "Find deaths by 'marks' or by 'finalizer'", "HOW"},
	        {"collect-every", 0, 0, G_OPTION_ARG_FILENAME, &collect_every,
	         "Force a collection each time BYTES have been allocated", "BYTES"},
	        {"sample", 0, 0, G_OPTION_ARG_FILENAME, &sample,
	         "Follow about one object for every BYTES allocated", "BYTES"},
	        {"stacks", 0, 0, G_OPTION_ARG_NONE, &settings->stacks,
	         "Record the call stack of each allocation", NULL},
	        {"heap", 0, 0, G_OPTION_ARG_NONE, &session->settings.heap,
	         "Record the object graph, near the peak and at exit, for 'gclife why'", NULL},
	        {"values", 0, 0, G_OPTION_ARG_NONE, &session->settings.values,
	         "Record the object graph with some objects' contents, for 'gclife why'", NULL},
	        {"hidden-pointers", 0, 0, G_OPTION_ARG_NONE, &settings->hidden_pointers,
	         "Look for pointers to dead objects in memory that libgc does not scan", NULL},
	        {"count", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &settings->patterns[0],
	         "Count the calls of the functions that match", "PATTERN"},
	        {"time", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &settings->patterns[1],
	         "Count and time the calls of the functions that match", "PATTERN"},
	        {"calls", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &settings->patterns[2],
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
		            "'%s' is not a death detector: --deaths and %s take marks or finalizer",
		            settings->deaths, WIRE_ENV_DEATHS);
	if (settings->hidden_pointers && (sample || g_strcmp0(settings->deaths, "finalizer") == 0))
		return fail(
		        error,
		        "--hidden-pointers needs every object, and the mark check; leave out %s",
		        sample ? "--sample" : "--deaths finalizer");
	if (session->settings.values && session->settings.relay)
		return fail(
		        error,
		        "--values keeps the trace private to you, which it cannot do with --relay");
	if (session->listen && (session->settings.plain || session->contexts))
		return fail(error,
		            "--listen counts the records as they pass through gclife, which they "
		            "do not with --plain or --context");
	session->settings.counts_live = session->listen;
	session->settings.heap |= session->settings.values;
	if (settings->hidden_pointers && !settings->deaths)
		settings->deaths = g_strdup("marks");
	return read_bytes("--collect-every", collect_every, &settings->collect_every, error) &&
	       read_bytes("--sample", sample, &settings->sample, error) &&
	       record_patterns_check(settings, error) && session_options_check(session, error) &&
	       (*settings->command ||
	        fail(error, "record needs a program to run; see 'gclife record --help'"));
}

/* Even --quiet must say a port that the kernel chose. */
static bool serve(struct server *server, const struct recorder *recorder,
                  const struct session_options *session, GError **error)
{
	if (!server_start_on_ring(server, recorder, error))
		return false;
	if (!session->quiet || g_regex_match_simple("(^|:)0+$", session->listen, G_REGEX_RAW, 0))
		recording_announce(server);
	return true;
}

static int record(const struct record_settings *settings, struct recorder *recorder,
                  const struct session_options *session)
{
	g_autoptr(GError) error = NULL;
	struct server *server = session->listen ? server_new(session->listen, &error) : NULL;
	if (error)
		return refuse(error);
	struct outcome outcome = {0};
	struct program program;
	loading_prepare();
	const bool ran = recording_start(recorder, &error) &&
	                 (!server || serve(server, recorder, session, &error)) &&
	                 recorder_run(recorder, settings, &program, &outcome, &error);
	server_free(server);
	const bool has_trace =
	        recording_finish(recorder, ran ? exit_status_of(outcome.wait_status) : EXIT_USAGE);
	if (!ran)
		return exit_status_of_spawn(error);
	if (has_trace) {
		untraced_warn(recorder);
		record_patterns_warn(settings, recorder->destination.path);
		if (!session->quiet)
			recording_summarise(recorder);
	} else {
		untraced_explain(recorder, settings, &program, outcome.wait_status);
	}
	return exit_status_of(outcome.wait_status);
}

int command_record(char **arguments)
{
	g_autoptr(GError) error = NULL;
	static struct session_options session;
	static struct record_settings settings = {.session = &session.settings};
	struct recorder recorder = {.settings = &session.settings};
	const int status = read_settings(arguments, &settings, &session, &error)
	                           ? record(&settings, &recorder, &session)
	                           : refuse(error);
	recorder_clear(&recorder);
	return status;
}
