#include "recorder.h"

#include "answers.h"
#include "channels.h"
#include "dump.h"
#include "live.h"
#include "notice.h"
#include "own_lttng.h"
#include "recorder/names/namer.h"
#include "slot_reader.h"
#include "symbols/debug_servers.h"

#include <errno.h>
#include <unistd.h>

/*
 * If a killed recorder's user had no usable home, its daemon is still running in its work folder.
 * This stops that daemon, and returns true if none is left.
 */
static bool stop_daemon_in(const char *folder)
{
	g_autofree char *run_folder = g_build_filename(folder, ".lttng", NULL),
	                *home = g_strdup(g_getenv("LTTNG_HOME"));
	if (!g_file_test(run_folder, G_FILE_TEST_IS_DIR))
		return true;
	g_setenv("LTTNG_HOME", folder, TRUE);
	session_destroy_orphans();
	daemon_release(&(struct daemon){g_steal_pointer(&run_folder), -1, -1});
	const bool is_gone = lttng_session_daemon_alive() != 1;
	if (home)
		g_setenv("LTTNG_HOME", home, TRUE);
	else
		g_unsetenv("LTTNG_HOME");
	return is_gone;
}

/*
 * Plain events and contexts describe the thread that writes them, at that moment. The process must
 * write those to LTTng itself, so its records do not pass through the ring.
 */
static bool reads_records(const struct recorder *recorder)
{
	const struct session_settings *settings = recorder->settings;
	return !recorder->session.target && !settings->plain && !settings->contexts->len;
}

/* With --rotate, the earlier runs keep a third of the bound at most. */
static bool claim_folder(struct recorder *recorder, GError **error)
{
	const struct session_settings *settings = recorder->settings;
	const bool is_local = !settings->relay && !settings->watched;
	if (is_local &&
	    !(bound_of(settings) && settings->output
	              ? runs_claim(&recorder->runs, &recorder->destination, settings->output, error)
	              : destination_claim(&recorder->destination, settings->output, error)))
		return false;
	recorder->session.shares = bound_shares(
	        settings, is_local && reads_records(recorder),
	        settings->rotate ? runs_trim(&recorder->runs, settings->rotate / 3) : 0);
	return true;
}

static void start_counting(struct recorder *recorder)
{
	const struct session_settings *settings = recorder->settings;
	const struct shares *shares = &recorder->session.shares;
	struct keeper *keeper = NULL;
	if (shares->summaries && recorder->ring) {
		g_autofree char *folder =
		        settings->flight
		                ? g_build_filename(recorder->work_folder.path, KEPT_FOLDER, NULL)
		                : destination_kept_folder(&recorder->destination, getuid());
		keeper = keeper_start(folder, shares, settings->flight);
	}
	if (keeper || settings->counts_live)
		recorder->live = live_new(keeper, settings->counts_live);
}

static void start_namer(const struct recorder *recorder)
{
	const struct session_settings *settings = recorder->settings;
	const struct target *target = recorder->session.target;
	static const struct slot_listener listener = {namer_take, namer_end_process};
	slot_reader_set_listener(&listener);
	namer_start(&(struct namer_settings){
	        recorder->destination.path,
	        settings->rotate ? recorder->session.shares.name_files : UINT64_MAX,
	        target ? target->pid : 0, recorder->ring && recorder->ring->slots, settings->flight,
	        recorder->work_folder.path});
}

bool recorder_start(struct recorder *recorder, GError **error)
{
	const struct session_settings *settings = recorder->settings;
	if (!claim_folder(recorder, error))
		return false;
	if (settings->values && !destination_make_private(&recorder->destination, error))
		return false;
	if (!work_folder_make(&recorder->work_folder, error))
		return false;
	work_folder_remove_abandoned(stop_daemon_in);
	if (recorder->session.target) {
		debug_servers_avoid();
		answers_start_attached(recorder->session.target);
	}
	const bool started =
	        daemon_acquire(&recorder->daemon, recorder->work_folder.path, error) &&
	        session_start(&recorder->session, settings, recorder->destination.path, error);
	daemon_unlock(&recorder->daemon);
	if (started && !recorder->session.target) {
		recorder->ring = ring_file_create(recorder->session.token, reads_records(recorder),
		                                  !settings->discard);
		recorder->ring_error = recorder->ring ? 0 : errno;
	}
	if (started && recorder->destination.path && !settings->flight &&
	    (recorder->ring || recorder->session.target))
		recorder->disk_watch =
		        disk_watch_start(recorder->destination.path,
		                         recorder->ring ? &recorder->ring->head->meter : NULL,
		                         channels_capacity(settings));
	if (started)
		start_counting(recorder);
	if (started && recorder->destination.path)
		start_namer(recorder);
	return started;
}

static void warn(GError **error)
{
	notice("warning: %s", (*error)->message);
	g_clear_error(error);
}

static void end_session(struct recorder *recorder)
{
	g_autoptr(GError) error = NULL;
	const char *name = recorder->session.name;
	if (name && recorder->settings->flight && recorder->destination.claim &&
	    !dump_own(name, recorder->work_folder.path, &recorder->destination, &error))
		warn(&error);
	const bool has_fixed_files = !recorder->settings->flight && !recorder->settings->rotate;
	if (session_finish(&recorder->session, has_fixed_files ? recorder->destination.claim : NULL,
	                   &error))
		return;
	if (recorder->settings->relay)
		g_prefix_error(&error, "the relay was cut off, and its trace is incomplete. ");
	warn(&error);
}

/*
 * Whether the ring shows that a process wrote records, or failed while trying to. A program that
 * could not load the runtime does not count, because `gclife record` explains that case itself.
 */
static bool has_heard_of_records(const struct recorder *recorder)
{
	const uint32_t explained = WIRE_RECORDING_UNLOADABLE | WIRE_RECORDING_NOT_PASSED_ON |
	                           WIRE_RECORDING_LINKED_LIBGC;
	return recorder->ring &&
	       (recorder->ring->head->has_begun || ring_file_missed(recorder->ring) & ~explained);
}

/*
 * Writes the event that ends the recording, unless the trace is empty. Another user's process
 * cannot note in the ring that it has written, so the folder is checked too.
 */
static void write_end(const struct recorder *recorder)
{
	if (!recorder->session.name || recorder->session.target)
		return;
	if (recorder->settings->relay || has_heard_of_records(recorder) ||
	    destination_has_trace(&recorder->destination))
		own_lttng_write_end(recorder->session.token, recorder->ring,
		                    recorder->was_cut_short ? WIRE_RECORDING_CUT_SHORT : 0);
}

static struct counts stop_counting(struct recorder *recorder)
{
	const struct meter *meter =
	        recorder->ring && recorder->disk_watch ? &recorder->ring->head->meter : NULL;
	disk_watch_stop(g_steal_pointer(&recorder->disk_watch));
	const struct counts counts =
	        meter ? (struct counts){meter->born, meter->gone, meter->is_full, false}
	              : (struct counts){0};
	if (recorder->ring && ring_file_missed(recorder->ring) != WIRE_RECORDING_OVERWRITTEN)
		recorder->last_head = g_memdup2(recorder->ring->head, sizeof *recorder->last_head);
	ring_file_free(g_steal_pointer(&recorder->ring));
	return counts;
}

void recorder_stop(struct recorder *recorder)
{
	if (recorder->settings->relay)
		recorder->sent_as = g_strdup(recorder->session.name);
	live_stop(recorder->live);
	write_end(recorder);
	recorder->has_records = has_heard_of_records(recorder);
	recorder->counts = stop_counting(recorder);
	end_session(recorder);
	daemon_release(&recorder->daemon);
	answers_stop_attached();
}

bool recorder_seal(struct recorder *recorder)
{
	g_autoptr(GError) error = NULL;
	namer_finish();
	work_folder_remove(&recorder->work_folder);
	if (!recorder->has_records)
		destination_erase_if_eventless(&recorder->destination);
	const bool has_trace = destination_has_trace(&recorder->destination);
	/* A flight recorder has written nothing until now, so the earlier runs could stay whole. */
	if (has_trace && recorder->settings->flight && recorder->runs.folder)
		runs_trim(&recorder->runs,
		          recorder->settings->flight - MIN(runs_size_of_current(&recorder->runs),
		                                           recorder->settings->flight));
	runs_release(&recorder->runs, has_trace);
	const bool is_empty = destination_drop_if_empty(&recorder->destination);
	if (!is_empty && !destination_seal(&recorder->destination, &recorder->counts, &error))
		warn(&error);
	if (!is_empty && recorder->settings->values &&
	    !destination_make_private(&recorder->destination, &error))
		warn(&error);
	return !is_empty;
}

void recorder_clear(struct recorder *recorder)
{
	live_free(recorder->live);
	destination_clear(&recorder->destination);
	g_free(recorder->last_head);
	g_free(recorder->sent_as);
}
