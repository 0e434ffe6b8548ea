#include "recording.h"

#include "calls/functions.h"
#include "hosts/unmangle.h"
#include "messages.h"
#include "options.h"
#include "read_traces.h"
#include "recorder/child.h"
#include "recorder/notice.h"
#include "recorder/serve/server.h"
#include "report/report.h"
#include "text/text.h"
#include "watchdog.h"

#include <unistd.h>

void say_notice(const char *message)
{
	say("%s", message);
}

bool open_target(struct target *target, const char *text, GError **error)
{
	pid_t pid;
	return read_id(text, "process", &pid, error) && target_open(target, pid, error);
}

bool recording_start(struct recorder *recorder, GError **error)
{
	notice_set_handler(say_notice);
	child_hold_signals();
	watchdog_start(recorder->settings->relay, EXIT_USAGE);
	const bool started = recorder_start(recorder, error);
	watchdog_stop();
	return started;
}

bool recording_finish(struct recorder *recorder, int status)
{
	watchdog_start(recorder->settings->relay, status);
	recorder_stop(recorder);
	watchdog_stop();
	const bool has_trace = recorder_seal(recorder);
	child_release_signals();
	return has_trace;
}

void recording_announce(const struct server *server)
{
	say("serving http://%s/metrics and /debug/pprof/heap", server_address(server));
}

static void print_summary(const char *summary, const struct model *model, const char *name)
{
	g_autofree char *matches = patterns_text(model);
	g_autoptr(GString) folder = g_string_new(*name == '-' ? "-- " : ""),
	                   text = g_string_append(g_string_new(summary), matches);
	text_append_argument(folder, name);
	g_autofree char *command =
	        g_strconcat("gclife report ", folder->str, *matches ? "; gclife calls " : NULL,
	                    folder->str, NULL);
	text_append_command(text, "For more: ", command);
	print_fitted(text->str, stderr);
}

void summarise_trace(const struct destination *destination)
{
	g_autoptr(GError) error = NULL;
	const struct interests interests = {.merging = MERGE_ALL};
	struct model *model = read_traces((char *[]){destination->path, NULL}, &interests, &error);
	struct report *report = model ? report_new(model, BY_PROCESS, host_unmangle, &error) : NULL;
	const unsigned width = text_width();
	fit_text_to(STDERR_FILENO);
	g_autofree char *summary = report ? report_summary(report) : NULL;
	if (summary)
		print_summary(summary, model, destination->name);
	else
		say("%s", error->message);
	text_set_width(width);
	report_free(report);
	model_free(model);
}

void recording_summarise(const struct recorder *recorder)
{
	if (recorder->settings->relay)
		say("the trace is in %s/%s-*, in the relay's folder", g_get_host_name(),
		    recorder->sent_as);
	else
		summarise_trace(&recorder->destination);
}
