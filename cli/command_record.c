/* gclife record */
#include "cli.h"
#include "executable.h"
#include "record/child.h"
#include "record/descendants.h"
#include "record/metadata.h"
#include "record/own_lttng.h"
#include "record/record_patterns.h"
#include "record/recorder.h"
#include "record/ring_reader.h"
#include "trace/lttng/loading.h"

static void advise_rebuild(const char *command)
{
	const char *arguments = strcmp(command, "crystal") == 0 ? "build FILE"
	                        : strcmp(command, "nim") == 0   ? "c FILE"
	                        : strcmp(command, "v") == 0     ? "FILE"
	                                                        : "ARGUMENTS";
	say("rebuild it, without -static, with: gclife %s --trace %s", command, arguments);
}

static void explain_nothing(const struct record_settings *settings)
{
	const char *program = settings->command[0];
	static const char *const reasons[] = {
	        [EXECUTABLE_OTHER] = "ran no program that allocates through a shared libgc, or "
	                             "cleared the environment first",
	        [EXECUTABLE_PRIVILEGED] = "is setuid or setgid, and such a program takes no orders "
	                                  "from its environment",
	        [EXECUTABLE_STATIC] = "is linked statically, so it cannot load gclife's runtime",
	        [EXECUTABLE_OWN_LIBGC] =
	                "has libgc linked in statically, which takes a build with --trace",
	        [EXECUTABLE_WITHOUT_LIBGC] =
	                "does not link libgc, and ran nothing that allocates through it. To put a "
	                "Nim program on libgc, build it with 'gclife nim --trace'",
	        [EXECUTABLE_WITH_LIBGC] = "links libgc, but it allocated nothing, or it could not "
	                                  "reach the LTTng daemon",
	};
	g_autofree char *path = g_find_program_in_path(program);
	const enum executable_kind kind = path ? executable_inspect(path) : EXECUTABLE_OTHER;
	say("nothing was traced: %s %s", program, reasons[kind]);
	if (kind == EXECUTABLE_OWN_LIBGC)
		advise_rebuild(executable_language(path));
	if (settings->count || settings->time || settings->calls)
		say("for its calls, build it with --trace=calls or -finstrument-functions");
}

struct family {
	uint64_t token;
	struct ring_reader *reader; /* may be null */
};

static bool some_remain(void *data)
{
	const struct family *family = data;
	return (family->reader && ring_reader_has_processes(family->reader)) ||
	       descendants_remain(family->token);
}

static bool run(const struct record_settings *settings, struct recorder *recorder,
                struct outcome *outcome, GError **error)
{
	loading_prepare();
	if (!recorder_start(recorder, error))
		return false;
	g_auto(GStrv) environment = record_environment(
	        settings, recorder->session.token, recorder->ring ? recorder->ring->descriptor : -1,
	        recorder->scratch, error);
	if (!environment)
		return false;
	own_lttng_prepare();
	struct family family = {recorder->session.token,
	                        recorder->ring ? ring_reader_start(recorder->ring) : NULL};
	struct metadata_watch *watch =
	        settings->session.flight ? NULL : metadata_watch_start(recorder->destination.claim);
	const bool ran = child_run(settings->command, environment, outcome, error);
	const bool all_are_gone =
	        child_await_descendants(some_remain, &family, outcome->was_interrupted);
	ring_reader_stop(family.reader, all_are_gone);
	metadata_watch_stop(watch);
	recorder->was_cut_short = !all_are_gone;
	return ran;
}

static int record(const struct record_settings *settings, struct recorder *recorder)
{
	g_autoptr(GError) error = NULL;
	struct outcome outcome = {0};
	const bool ran = run(settings, recorder, &outcome, &error);
	const bool has_trace =
	        recorder_finish(recorder, ran ? exit_status_of(outcome.wait_status) : EXIT_USAGE);
	if (!ran)
		return exit_status_of_spawn(error);
	if (has_trace)
		record_patterns_warn(settings, recorder->destination.path);
	if (has_trace)
		recorder_summarise(recorder);
	else
		explain_nothing(settings);
	return exit_status_of(outcome.wait_status);
}

int command_record(char **arguments)
{
	g_autoptr(GError) error = NULL;
	struct record_settings settings = {0};
	struct recorder recorder = {.settings = &settings.session};
	int status = record_settings_read(&settings, arguments, &error)
	                     ? record(&settings, &recorder)
	                     : refuse(error);
	recorder_clear(&recorder);
	record_settings_clear(&settings);
	return status;
}
