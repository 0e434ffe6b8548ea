/* gclife record */
#include "cli.h"
#include "recorder/child.h"
#include "recorder/descendants.h"
#include "recorder/metadata.h"
#include "recorder/own_lttng.h"
#include "recorder/record_patterns.h"
#include "recorder/recorder.h"
#include "recorder/ring_reader.h"
#include "recorder/untraced.h"
#include "trace/lttng/loading.h"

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
                struct program *program, struct outcome *outcome, GError **error)
{
	loading_prepare();
	if (!recorder_start(recorder, error))
		return false;
	g_auto(GStrv) environment = record_environment(
	        settings, recorder->session.token, recorder->ring ? recorder->ring->descriptor : -1,
	        recorder->work_folder.path, program, error);
	if (!environment)
		return false;
	if (recorder->ring)
		ring_note_program(recorder->ring->head, program);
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
	struct program program;
	const bool ran = run(settings, recorder, &program, &outcome, &error);
	const bool has_trace =
	        recorder_finish(recorder, ran ? exit_status_of(outcome.wait_status) : EXIT_USAGE);
	if (!ran)
		return exit_status_of_spawn(error);
	if (has_trace) {
		untraced_warn(recorder);
		record_patterns_warn(settings, recorder->destination.path);
		recorder_summarise(recorder);
	} else {
		untraced_explain(recorder, settings, &program, outcome.wait_status);
	}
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
