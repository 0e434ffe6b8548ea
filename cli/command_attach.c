/* gclife attach */
#include "cli.h"
#include "failure.h"
#include "recorder/child.h"
#include "recorder/detach.h"
#include "recorder/metadata.h"
#include "recording.h"
#include "session_options.h"

#include <poll.h>
#include <unistd.h>

enum { LONGEST_SECONDS = 2 * 1000 * 1000 };

/* If `text` is null, the duration is -1, which means no limit. */
static bool read_duration(const char *text, int *milliseconds, GError **error)
{
	char *end = NULL;
	const double seconds = text ? g_ascii_strtod(text, &end) : 0;
	if (text && (*end || !(seconds > 0 && seconds <= LONGEST_SECONDS)))
		return fail(error,
		            "--for %s: give a number of seconds up to 2 million, such as 30 or 0.5",
		            text);
	*milliseconds = text ? (int)(seconds * 1000) : -1;
	return true;
}

static bool follow(struct recorder *recorder, int milliseconds, GError **error)
{
	const struct target *target = recorder->session.target;
	if (!recording_start(recorder, error) || !target_await_daemon(target, error))
		return false;
	if (!recorder->settings->flight)
		metadata_flush_for_target(&recorder->session);
	say("recording process %d; Ctrl-C ends the recording, and leaves the process running",
	    target->pid);
	struct pollfd ends[] = {{target->handle, POLLIN, 0}, {child_watch_signals(), POLLIN, 0}};
	poll(ends, G_N_ELEMENTS(ends), milliseconds);
	close(ends[1].fd);
	if (!target_has_ended(target))
		detach(recorder->session.name, target->own_pid);
	return true;
}

static bool attach(const struct session_options *session, const struct target *target,
                   int milliseconds, GError **error)
{
	const struct session_settings *settings = &session->settings;
	if (!target_is_traceable(target, error))
		return false;
	if (settings->plain ? target->only_packed : target->only_plain)
		return fail(error, "process %d was started for %s events only; attach %s --plain",
		            target->pid, settings->plain ? "packed" : "plain",
		            settings->plain ? "without" : "with");
	struct recorder recorder = {.settings = settings, .session.target = target};
	const bool followed = follow(&recorder, milliseconds, error);
	const bool has_trace = recording_finish(&recorder, EXIT_USAGE);
	if (followed && has_trace && !session->quiet)
		recording_summarise(&recorder);
	else if (followed && !has_trace)
		say("nothing was traced: process %d %s", target->pid, target_why_silent(target));
	recorder_clear(&recorder);
	return followed;
}

int command_attach(char **arguments)
{
	static struct session_options session;
	g_autofree char *duration = NULL;
	const GOptionEntry options[] = {
	        SESSION_OPTIONS(&session),
	        {"for", 0, 0, G_OPTION_ARG_FILENAME, &duration, "End the recording after this long",
	         "SECONDS"},
	        G_OPTION_ENTRY_NULL,
	};
	const struct usage usage = {"PID",
	                            "Records a running program for a while, and leaves it running.",
	                            options, false};
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) operands = parse_options(arguments, &usage, &error);
	struct target target = {.handle = -1};
	int milliseconds = -1;
	const bool succeeded =
	        operands &&
	        (g_strv_length(operands) == 1 ||
	         fail(&error, "attach needs the id of one process; see 'gclife attach --help'")) &&
	        read_duration(duration, &milliseconds, &error) &&
	        session_options_check(&session, &error) &&
	        open_target(&target, operands[0], &error) &&
	        attach(&session, &target, milliseconds, &error);
	target_close(&target);
	return succeeded ? EXIT_SUCCESS : refuse(error);
}
