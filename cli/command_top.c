/* gclife top. It reads what is new in a flight recorder four times a second. */
#include "cli.h"
#include "failure.h"
#include "format/wire.h"
#include "glimpser.h"
#include "recorder/child.h"
#include "recorder/detach.h"
#include "recorder/dump_reader.h"
#include "recorder/memory/follower.h"
#include "recorder/ring_request.h"
#include "recording.h"
#include "report/memory.h"
#include "report/watch.h"
#include "screen.h"
#include "session_options.h"
#include "text/text.h"
#include "top_snapshots.h"

enum { PERIOD_MS = 250, FIRST_SNAPSHOT_POLL_US = 10 * 1000, FEWEST_LINES_FOR_MEMORY = 12 };

struct top {
	struct recorder recorder;
	struct model *model;
	struct dump_reader reader;
	struct watch *watch;
	gint64 began;
	struct memory_follower *memory;
	struct glimpser glimpser; /* its pid is 0 if no snapshots are wanted */
};

static bool catch_up(struct top *top, GError **error)
{
	const bool has_read = dump_reader_catch_up(&top->reader, top->recorder.session.name, error);
	watch_update(top->watch, follower_time(top->reader.follower));
	return has_read;
}

/*
 * Only the first snapshot can count the older objects of a process that is sampled, and an idle
 * process needs no other.
 */
static void look_at_older(struct top *top)
{
	const GPtrArray *processes = top->model->processes;
	const struct process *process =
	        processes->len ? processes->pdata[processes->len - 1] : NULL;
	struct glimpser *glimpser = &top->glimpser;
	const bool needs_another =
	        process && !process->sample && process->start_flags & WIRE_START_LATE;
	if (glimpser->pid && (glimpser->helper || needs_another) &&
	    glimpser_step(glimpser, process ? process->first_id : 0) && !glimpser->failure)
		watch_set_older(top->watch, glimpser->latest, glimpser->taken_at);
}

/* The recording begins afterwards, so that no object is counted twice. */
static void take_first_snapshot(struct top *top)
{
	struct glimpser *glimpser = &top->glimpser;
	child_hold_signals();
	while (glimpser->pid && !glimpser_step(glimpser, 0) && glimpser->helper &&
	       !child_is_asked_to_stop())
		g_usleep(FIRST_SNAPSHOT_POLL_US);
	child_release_signals();
	if (glimpser->latest)
		watch_set_older(top->watch, glimpser->latest, glimpser->taken_at);
}

static char *frame(const struct top *top, bool has_ended, unsigned lines)
{
	g_autoptr(GString) memory = g_string_new(NULL);
	struct memory_sample sample;
	if (lines >= FEWEST_LINES_FOR_MEMORY && memory_follower_latest(top->memory, &sample))
		memory_append_sample(memory, &sample);
	g_autofree char *body =
	        watch_text(top->watch, lines - MIN(1 + text_count_lines(memory->str), lines - 1));
	return g_strdup_printf("Process %d, watched for %" G_GINT64_FORMAT " s%s\n%s%s",
	                       top->recorder.session.target->pid,
	                       (g_get_monotonic_time() - top->began) / G_USEC_PER_SEC,
	                       has_ended ? ", has ended." : ".", memory->str, body);
}

/* If the process ends, the last frame is printed again after the terminal is restored. */
static bool show(struct top *top, GError **error)
{
	const struct target *target = top->recorder.session.target;
	bool has_ended = false, goes_on = true;
	screen_open();
	while (goes_on) {
		const gint64 due = g_get_monotonic_time() / 1000 + PERIOD_MS;
		has_ended = target_has_ended(target);
		/* The request is repeated because the process gets a new slot after exec. */
		if (target->has_recorder)
			ring_request_mirror(target->pid, top->recorder.session.token);
		if (!catch_up(top, error) || has_ended)
			break;
		look_at_older(top);
		g_autofree char *text = frame(top, false, screen_lines());
		goes_on = screen_show(text) &&
		          screen_wait((int)MAX(due - g_get_monotonic_time() / 1000, 0),
		                      target->handle);
	}
	screen_close();
	g_autofree char *last = has_ended && !*error ? frame(top, true, screen_lines() - 1) : NULL;
	if (last)
		print_result(last);
	else if (target->has_recorder)
		ring_request_mirror(target->pid, 0);
	else if (top->model->processes->len)
		detach(top->recorder.session.name, target->own_pid);
	return !*error;
}

static bool watch(struct session_settings *settings, const struct target *target,
                  bool takes_snapshots, GError **error)
{
	settings->plain = target->only_plain;
	struct top top = {.recorder = {.settings = settings, .session.target = target},
	                  .model = model_new(),
	                  .glimpser.pid = takes_snapshots ? target->pid : 0};
	dump_reader_start(&top.reader, settings->flight, top.model);
	top.watch = watch_new(top.model, host_unmangle);
	take_first_snapshot(&top);
	bool succeeded =
	        recording_start(&top.recorder, error) && target_await_daemon(target, error);
	top.began = g_get_monotonic_time();
	top.memory = memory_follower_start(target);
	succeeded = succeeded && show(&top, error);
	memory_follower_stop(top.memory);
	memory_follower_free(top.memory);
	recording_finish(&top.recorder, EXIT_USAGE);
	recorder_clear(&top.recorder);
	glimpser_clear(&top.glimpser);
	watch_free(top.watch);
	dump_reader_clear(&top.reader);
	model_free(top.model);
	return succeeded;
}

int command_top(char **arguments)
{
	g_autofree char *buffer = NULL;
	gboolean no_snapshot = FALSE;
	static struct session_options session = {.settings.watched = true};
	session.settings.flight = dump_reader_usual_buffer();
	const GOptionEntry options[] = {
	        {"buffer", 0, 0, G_OPTION_ARG_FILENAME, &buffer,
	         "Buffer this many bytes of records between frames (32M)", "BYTES"},
	        NO_SNAPSHOT_OPTION(&no_snapshot),
	        G_OPTION_ENTRY_NULL,
	};
	const struct usage usage = {
	        "PID", "Shows a running program's live types, rates and pauses. Press q to quit.",
	        options, false};
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) operands = parse_options(arguments, &usage, &error);
	struct target target = {.handle = -1};
	const bool succeeded =
	        operands &&
	        (g_strv_length(operands) == 1 ||
	         fail(&error, "top needs the id of one process; see 'gclife top --help'")) &&
	        read_bytes("--buffer", buffer, &session.settings.flight, &error) &&
	        session_options_check(&session, &error) &&
	        open_target(&target, operands[0], &error) &&
	        (!no_snapshot && !target_has_runtime(&target)
	                 ? top_show_snapshots(&target, &error)
	                 : target_is_traceable(&target, &error) &&
	                           watch(&session.settings, &target, !no_snapshot, &error));
	target_close(&target);
	return succeeded ? EXIT_SUCCESS : refuse(error);
}
