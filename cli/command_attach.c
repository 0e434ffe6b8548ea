/* gclife attach */
#include "attached_server.h"
#include "cli.h"
#include "failure.h"
#include "recorder/child.h"
#include "recorder/detach.h"
#include "recorder/memory/follower.h"
#include "recorder/metadata.h"
#include "recorder/outside/snapshot.h"
#include "recording.h"
#include "session_options.h"
#include "watchdog.h"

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

struct attachment {
	struct recorder recorder;
	int milliseconds;
	bool takes_snapshots;
	struct memory_follower *memory;
	struct attached_server *server; /* null without --listen */
	GError *snapshot_failure;       /* of the first snapshot, unless the last one succeeded */
};

/*
 * The first snapshot has all the objects, and counts if the process ends during the recording. The
 * last one has those that are older than the recording and still alive.
 */
static void take_snapshot(struct attachment *attachment, bool is_last)
{
	const struct recorder *recorder = &attachment->recorder;
	const struct snapshot_order order = {.pid = recorder->session.target->pid,
	                                     .folder = recorder->destination.path,
	                                     .joins = true,
	                                     .knows_tracked = is_last};
	g_autoptr(GError) error = NULL;
	if (!attachment->takes_snapshots || !order.folder)
		return;
	if (snapshot_take(&order, NULL, &error))
		g_clear_error(&attachment->snapshot_failure);
	else if (!is_last)
		attachment->snapshot_failure = g_steal_pointer(&error);
}

static void prepare_start(void *data)
{
	struct attachment *attachment = data;
	attached_server_prepare(attachment->server, attachment->recorder.settings->plain);
	watchdog_stop();
	take_snapshot(attachment, false);
	watchdog_start(false, EXIT_USAGE);
}

/* Returns when the time is over, when the process has ended, or when a signal says to stop. */
static void await_end(struct attachment *attachment)
{
	const gint64 deadline = attachment->milliseconds < 0
	                                ? G_MAXINT64
	                                : g_get_monotonic_time() / 1000 + attachment->milliseconds;
	const int period = attachment->server ? ATTACHED_SERVER_PERIOD_MS : INT_MAX;
	struct pollfd ends[] = {{attachment->recorder.session.target->handle, POLLIN, 0},
	                        {child_watch_signals(), POLLIN, 0}};
	for (gint64 left; (left = deadline - g_get_monotonic_time() / 1000) > 0;) {
		attached_server_step(attachment->server);
		if (poll(ends, G_N_ELEMENTS(ends), (int)MIN(left, period)) > 0)
			break;
	}
	close(ends[1].fd);
}

static bool follow(struct attachment *attachment, GError **error)
{
	struct recorder *recorder = &attachment->recorder;
	const struct target *target = recorder->session.target;
	if (!recording_start(recorder, error) || !target_await_daemon(target, error))
		return false;
	if (!recorder->settings->flight)
		metadata_flush_for_target(&recorder->session);
	attachment->memory = memory_follower_start(target);
	const bool has_begun = attached_server_start(attachment->server, attachment->memory, error);
	if (has_begun) {
		say("recording process %d; Ctrl-C ends the recording, and leaves the process "
		    "running",
		    target->pid);
		await_end(attachment);
	}
	attached_server_stop(attachment->server);
	memory_follower_stop(attachment->memory);
	if (!has_begun)
		return false;
	if (!target_has_ended(target))
		take_snapshot(attachment, true);
	if (!target_has_ended(target))
		detach(recorder->session.name, target->own_pid);
	return true;
}

static void write_samples(const struct attachment *attachment)
{
	const char *folder = attachment->recorder.destination.path;
	g_autoptr(GError) error = NULL;
	if (folder && !memory_follower_write(attachment->memory, folder, &error))
		say("warning: the trace lacks the resident memory: %s", error->message);
}

static void report_outcome(const struct attachment *attachment, bool has_trace, bool is_quiet)
{
	const struct recorder *recorder = &attachment->recorder;
	const struct target *target = recorder->session.target;
	if (attachment->snapshot_failure)
		say("warning: the objects that are older than the recording are not counted: %s",
		    attachment->snapshot_failure->message);
	if (!has_trace ||
	    (!recorder->settings->relay && !destination_has_trace(&recorder->destination)))
		say("%s was traced: process %d %s", has_trace ? "no allocation" : "nothing",
		    target->pid, target_why_silent(target));
	if (has_trace && !is_quiet)
		recording_summarise(recorder);
}

static bool attach(const struct session_options *session, const struct target *target,
                   struct attachment *attachment, GError **error)
{
	const struct session_settings *settings = &session->settings;
	if (!target_is_traceable(target, error))
		return false;
	if (settings->plain ? target->only_packed : target->only_plain)
		return fail(error, "process %d was started for %s events only; attach %s --plain",
		            target->pid, settings->plain ? "packed" : "plain",
		            settings->plain ? "without" : "with");
	if (session->listen &&
	    !(attachment->server = attached_server_new(session->listen, target,
	                                               attachment->takes_snapshots, error)))
		return false;
	struct recorder *recorder = &attachment->recorder;
	*recorder = (struct recorder){
	        .settings = settings,
	        .session = {.target = target, .before_start = prepare_start, .data = attachment}};
	const bool followed = follow(attachment, error);
	g_clear_pointer(&attachment->server, attached_server_free);
	if (!followed)
		destination_erase_snapshots(&recorder->destination);
	const bool has_trace = recording_finish(recorder, EXIT_USAGE);
	if (followed && has_trace)
		write_samples(attachment);
	memory_follower_free(attachment->memory);
	if (followed)
		report_outcome(attachment, has_trace, session->quiet);
	recorder_clear(recorder);
	g_clear_error(&attachment->snapshot_failure);
	return followed;
}

int command_attach(char **arguments)
{
	gboolean no_snapshot = FALSE;
	static struct session_options session;
	g_autofree char *duration = NULL;
	const GOptionEntry options[] = {
	        SESSION_OPTIONS(&session),
	        {"for", 0, 0, G_OPTION_ARG_FILENAME, &duration, "End the recording after this long",
	         "SECONDS"},
	        NO_SNAPSHOT_OPTION(&no_snapshot),
	        G_OPTION_ENTRY_NULL,
	};
	const struct usage usage = {"PID",
	                            "Records a running program for a while, and leaves it running.",
	                            options, false};
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) operands = parse_options(arguments, &usage, &error);
	struct target target = {.handle = -1};
	struct attachment attachment = {.takes_snapshots = !no_snapshot};
	const bool succeeded =
	        operands &&
	        (g_strv_length(operands) == 1 ||
	         fail(&error, "attach needs the id of one process; see 'gclife attach --help'")) &&
	        read_duration(duration, &attachment.milliseconds, &error) &&
	        session_options_check(&session, &error) &&
	        open_target(&target, operands[0], &error) &&
	        attach(&session, &target, &attachment, &error);
	target_close(&target);
	return succeeded ? EXIT_SUCCESS : refuse(error);
}
