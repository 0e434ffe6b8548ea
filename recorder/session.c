#include "session.h"

#include "answers.h"
#include "channels.h"
#include "detach.h"
#include "failure.h"
#include "proc.h"
#include "ring_file.h"
#include "scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <unistd.h>

/*
 * A session is named gclife-PURPOSE-OWNER-SUBJECT-SPACE. OWNER is the recorder's pid, and SUBJECT
 * is the recording's token or the target's pid. SPACE identifies the recorder's pid namespace,
 * because containers may share a daemon.
 */
struct title {
	bool is_attached, is_watched;
	pid_t owner;
	uint64_t subject;
};

static bool succeeded(int result, const char *step, GError **error)
{
	return result >= 0 || fail(error, "LTTng could not %s: %s", step, lttng_strerror(result));
}

static int as_result(enum lttng_error_code code)
{
	return code == LTTNG_OK ? 0 : -(int)code;
}

/* Parses a session's name. Returns false unless a gclife in our pid namespace made the session. */
static bool read_title(const char *name, struct title *title)
{
	g_auto(GStrv) parts = g_strsplit(name, "-", 0);
	if (!g_regex_match_simple("^gclife-(record|attach|top)-\\d+-[[:xdigit:]]+-\\d+$", name,
	                          G_REGEX_RAW, 0) ||
	    g_ascii_strtoull(parts[4], NULL, 10) != proc_own_pid_space())
		return false;
	*title = (struct title){strcmp(parts[1], "record") != 0, strcmp(parts[1], "top") == 0,
	                        (pid_t)g_ascii_strtoll(parts[2], NULL, 10),
	                        g_ascii_strtoull(parts[3], NULL, 16)};
	return true;
}

static bool follows(const struct title *title, const struct target *target)
{
	return title->subject == (title->is_attached ? (uint64_t)target->own_pid : target->token);
}

/*
 * Destroys the sessions of killed recorders, and fails if another gclife is recording the target. A
 * process writes the names of its sites only once, so a second session could not read its records.
 */
static bool make_way(const struct target *target, bool is_mirrored, GError **error)
{
	struct lttng_session *sessions = NULL;
	pid_t rival = 0;
	struct title title;
	for (int i = 0, count = lttng_list_sessions(&sessions); i < count; i++) {
		if (!read_title(sessions[i].name, &title))
			continue;
		const bool is_orphan = kill(title.owner, 0) != 0 && errno == ESRCH;
		if (is_orphan && title.is_attached) {
			detach(sessions[i].name, (pid_t)title.subject);
			answers_remove_abandoned((pid_t)title.subject);
		}
		if (is_orphan && !title.is_attached)
			ring_file_remove(title.subject);
		if (is_orphan)
			lttng_destroy_session_no_wait(sessions[i].name);
		else if (target && title.owner != getpid() && follows(&title, target) &&
		         (title.is_attached || !is_mirrored))
			rival = title.owner;
	}
	free(sessions);
	return !rival || fail(error,
	                      "process %d is being recorded already, by the gclife with the id %d, "
	                      "and can have one recording at a time",
	                      target->pid, rival);
}

void session_destroy_orphans(void)
{
	make_way(NULL, false, NULL);
}

static struct lttng_session_descriptor *
describe(const char *name, const struct session_settings *settings, const char *folder)
{
	if (settings->flight)
		return lttng_session_descriptor_snapshot_create(name);
	if (!settings->relay)
		return lttng_session_descriptor_local_create(name, folder);
	g_autofree char *url =
	        g_strconcat(*settings->relay == '[' ? "net6://" : "net://", settings->relay, NULL);
	return lttng_session_descriptor_network_create(name, url, NULL);
}

static bool create(struct session *session, const struct session_settings *settings,
                   const char *folder, GError **error)
{
	session->token = (uint64_t)g_random_int() << 30 | g_random_int() | 1;
	g_autofree char *name = g_strdup_printf(
	        "gclife-%s-%d-%" G_GINT64_MODIFIER "x-%" G_GUINT64_FORMAT,
	        settings->watched ? "top"
	        : session->target ? "attach"
	                          : "record",
	        getpid(), session->target ? (uint64_t)session->target->own_pid : session->token,
	        proc_own_pid_space());
	struct lttng_session_descriptor *descriptor = describe(name, settings, folder);
	if (!descriptor)
		return settings->relay
		               ? fail(error, "--relay %s: that host is not known", settings->relay)
		               : fail(error, "LTTng cannot write a trace to %s", folder);
#ifdef HAVE_LTTNG_SESSION_DESCRIPTOR_SET_TRACE_FORMAT
	/* From 2.15 on the default is CTF 2, which older readers and relays cannot take. */
	lttng_session_descriptor_set_trace_format(
	        descriptor, g_strcmp0(g_getenv("LTTNG_SESSIOND_DEFAULT_TRACE_FORMAT"), "ctf-2") == 0
	                            ? LTTNG_TRACE_FORMAT_CTF_2
	                            : LTTNG_TRACE_FORMAT_CTF_1_8);
#endif
	int result = as_result(lttng_create_session_ext(descriptor));
	lttng_session_descriptor_destroy(descriptor);
	if (result == 0)
		session->name = g_steal_pointer(&name);
	return succeeded(result, "create a session", error);
}

static struct lttng_process_attr_tracker_handle *tracker_of(const struct session *session)
{
	struct lttng_process_attr_tracker_handle *tracker = NULL;
	lttng_session_get_tracker_handle(session->name, LTTNG_DOMAIN_UST,
	                                 LTTNG_PROCESS_ATTR_VIRTUAL_PROCESS_ID, &tracker);
	return tracker;
}

bool session_track(const struct session *session, pid_t pid, bool tracks)
{
	struct lttng_process_attr_tracker_handle *tracker = tracker_of(session);
	const bool done =
	        tracker &&
	        !(tracks ? lttng_process_attr_virtual_process_id_tracker_handle_add_pid
	                 : lttng_process_attr_virtual_process_id_tracker_handle_remove_pid)(tracker,
	                                                                                    pid);
	lttng_process_attr_tracker_handle_destroy(tracker);
	return done;
}

/* Unlike a filter, a tracker keeps LTTng from setting the session up in any other process. */
static bool track_only_target(const struct session *session, GError **error)
{
	struct lttng_process_attr_tracker_handle *tracker = tracker_of(session);
	const bool tracks_none = tracker && !lttng_process_attr_tracker_handle_set_tracking_policy(
	                                            tracker, LTTNG_TRACKING_POLICY_INCLUDE_SET);
	lttng_process_attr_tracker_handle_destroy(tracker);
	return (tracks_none && session_track(session, session->target->own_pid, true)) ||
	       fail(error, "LTTng could not pick out the process");
}

bool session_start(struct session *session, const struct session_settings *settings,
                   const char *folder, GError **error)
{
	const bool is_mirrored = settings->watched && session->target->has_recorder,
	           is_filtered = !session->target || is_mirrored;
	if (!make_way(session->target, is_mirrored, error) ||
	    !create(session, settings, folder, error))
		return false;
	g_autofree char *filter =
	        !is_filtered ? NULL
	                     : g_strdup_printf("recording == %" G_GUINT64_FORMAT, session->token);
	const int enabled = channels_enable(session->name, settings, &session->shares, filter);
	if (enabled == -LTTNG_ERR_RELAYD_CONNECT_FAIL)
		return fail(error, "--relay %s: no lttng-relayd answers there", settings->relay);
	if (!succeeded(enabled, "enable the events", error) ||
	    (!is_filtered && !track_only_target(session, error)))
		return false;
	if (session->before_start)
		session->before_start(session->data);
	return succeeded(lttng_start_tracing(session->name), "start the session", error);
}

/* The kernel grants a read lease only on a file that no process has open for writing. */
static int is_in_use(const char *path, G_GNUC_UNUSED const struct stat *status, int type)
{
	const int file = type == FTW_F ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	const bool is_free = type == FTW_D || fcntl(file, F_SETLEASE, F_RDLCK) == 0;
	if (file >= 0)
		close(file);
	return !is_free;
}

/*
 * The daemon writes to the files until the session is destroyed, but it checks only every half
 * second whether that has finished. We can know sooner, by seeing that it has closed the files.
 */
static enum lttng_error_code await_destruction(struct lttng_destruction_handle *handle,
                                               const char *folder)
{
	enum { LOOK_MS = 5, OPEN_FOLDERS = 8 };
	enum lttng_destruction_handle_status status;
	while ((status = lttng_destruction_handle_wait_for_completion(
	                handle, folder ? LOOK_MS : -1)) == LTTNG_DESTRUCTION_HANDLE_STATUS_TIMEOUT)
		if (folder && ftw(folder, is_in_use, OPEN_FOLDERS) == 0)
			return LTTNG_OK;
	enum lttng_error_code code;
	return status == LTTNG_DESTRUCTION_HANDLE_STATUS_COMPLETED &&
	                       lttng_destruction_handle_get_result(handle, &code) ==
	                               LTTNG_DESTRUCTION_HANDLE_STATUS_OK
	               ? code
	               : LTTNG_ERR_UNK;
}

/* The session is stopped first, because only then do all of its files exist. */
bool session_finish(struct session *session, const char *folder, GError **error)
{
	g_autofree char *name = g_steal_pointer(&session->name);
	if (!name)
		return true;
	struct lttng_destruction_handle *handle = NULL;
	const bool has_stopped = folder && lttng_stop_tracing_no_wait(name) == 0;
	enum lttng_error_code code = lttng_destroy_session_ext(name, &handle);
	if (code == LTTNG_OK)
		code = await_destruction(handle, has_stopped ? folder : NULL);
	lttng_destruction_handle_destroy(handle);
	return succeeded(as_result(code), "finish the trace", error);
}

char *session_find_folder(const struct target *target, bool *is_attached)
{
	struct lttng_session *sessions = NULL;
	char *folder = NULL;
	struct title title;
	for (int i = 0, count = lttng_list_sessions(&sessions); i < count && !folder; i++) {
		if (sessions[i].snapshot_mode || *sessions[i].path != '/' ||
		    !read_title(sessions[i].name, &title) || !follows(&title, target))
			continue;
		folder = g_strdup(sessions[i].path);
		*is_attached = title.is_attached;
	}
	free(sessions);
	return folder;
}

char *session_find_flight(const struct target *target, GError **error)
{
	struct lttng_session *sessions = NULL;
	g_autofree char *found = NULL;
	unsigned matches = 0;
	struct title title;
	for (int i = 0, count = lttng_list_sessions(&sessions); i < count; i++)
		if (sessions[i].snapshot_mode && read_title(sessions[i].name, &title) &&
		    !title.is_watched &&
		    (!target || title.owner == target->pid || follows(&title, target)) &&
		    !matches++)
			found = g_strdup(sessions[i].name);
	free(sessions);
	if (matches == 1)
		return g_steal_pointer(&found);
	if (matches)
		fail(error, "%u flight recorders are running; give the id of a process", matches);
	else
		fail(error, "%s; start one with the option --flight of record or attach",
		     target ? "that process has no flight recorder"
		            : "no flight recorder is running");
	return NULL;
}

struct session_owner session_owner_of(const char *name)
{
	struct title title = {0};
	read_title(name, &title);
	return (struct session_owner){title.owner, title.is_attached ? 0 : title.subject};
}

/* LTTng puts a dump in NAME-DATE-N/ust/uid. This moves it up to where other traces have it. */
static void unwrap(const char *folder)
{
	g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
	const char *name = entries ? g_dir_read_name(entries) : NULL;
	if (!name)
		return;
	g_autofree char *from = g_build_filename(folder, name, "ust", "uid", NULL),
	                *to = g_build_filename(folder, "uid", NULL);
	if (g_rename(from, to) == 0 || errno == ENOENT)
		scratch_remove(g_build_filename(folder, name, NULL));
}

bool session_dump(const char *name, const char *folder, uint64_t most, GError **error)
{
	struct lttng_snapshot_output *output = lttng_snapshot_output_create();
	lttng_snapshot_output_set_size(most, output);
	int result = lttng_snapshot_output_set_local_path(folder, output);
	if (result >= 0)
		result = lttng_snapshot_record(name, output, 0);
	lttng_snapshot_output_destroy(output);
	unwrap(folder);
	return result == -LTTNG_ERR_SNAPSHOT_NODATA || succeeded(result, "dump its buffers", error);
}
