#include "joined_snapshots.h"

#include "channels.h"
#include "failure.h"
#include "outside/snapshot.h"
#include "ring_request.h"
#include "session.h"

/* A process that has not allocated within this time is taken to be idle. */
enum { BRIEF_PATIENCE_MS = 100 };

/* Waits until the records that were written by `time` are in the trace's files. */
static void await_files(uint64_t time)
{
	const gint64 rest = (gint64)(time / 1000) + CHANNELS_DELAY_US - g_get_monotonic_time();
	if (time && rest > 0)
		g_usleep((gulong)MIN(rest, CHANNELS_DELAY_US));
}

static bool take_from_outside(const struct target *target, const char *folder, bool is_attached,
                              struct control_answer *answer)
{
	const struct snapshot_order order = {.pid = target->pid,
	                                     .folder = folder,
	                                     .joins = true,
	                                     .has_values = target->has_values && !is_attached,
	                                     .knows_tracked = true,
	                                     .omits_untracked = !is_attached};
	struct snapshot_result result;
	g_autoptr(GError) ignored = NULL;
	if (!snapshot_take(&order, &result, &ignored))
		return false;
	*answer = (struct control_answer){g_array_new(FALSE, FALSE, sizeof(struct control_row)), 0,
	                                  g_strdup("")};
	await_files(result.latest_birth);
	return true;
}

static bool ask_runtime(const struct target *target, const struct control_request *request,
                        struct control_answer *answer, GError **error)
{
	return ring_request_snapshot(target->pid, SNAPSHOT_PATIENCE_MS, answer) ||
	       control_ask(target->pid, request, answer, error);
}

/*
 * The runtime's own snapshot is the more exact, since it sees the roots that the program pushes. It
 * is also the only way without the permission to trace, or if the trace is not in a local folder.
 */
bool joined_snapshot_request(const struct target *target, const struct control_request *request,
                             struct control_answer *answer, GError **error)
{
	bool is_attached = false;
	g_autofree char *folder = session_find_folder(target, &is_attached);
	if (folder && !is_attached &&
	    ring_request_snapshot(target->pid, BRIEF_PATIENCE_MS, answer) && answer->result < 0)
		control_answer_clear(answer);
	if (folder && !answer->rows && take_from_outside(target, folder, is_attached, answer))
		return true;
	if (!answer->rows && !ask_runtime(target, request, answer, error))
		return false;
	if (folder && !answer->result)
		await_files((uint64_t)g_get_monotonic_time() * 1000);
	return true;
}

/* Returns true if the runtime has taken a snapshot. Otherwise it says why not. */
static bool runtime_takes_one(const struct target *target, int patience_ms, GError **error)
{
	struct control_answer answer = {0};
	const bool is_taken = ring_request_snapshot(target->pid, patience_ms, &answer)
	                              ? !answer.result || fail(error, "%s", answer.reason)
	                              : fail(error, "it no longer writes to the recorder");
	if (answer.rows)
		control_answer_clear(&answer);
	return is_taken;
}

bool joined_snapshot_for_dump(const struct target *target, const char *folder, GError **error)
{
	g_autoptr(GError) ignored = NULL;
	struct control_answer answer = {0};
	if (runtime_takes_one(target, BRIEF_PATIENCE_MS, &ignored))
		return true;
	if (!take_from_outside(target, folder, false, &answer))
		return runtime_takes_one(target, SNAPSHOT_PATIENCE_MS, error);
	control_answer_clear(&answer);
	return true;
}
