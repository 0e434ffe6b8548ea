#include "dump.h"

#include "failure.h"
#include "joined_snapshots.h"
#include "keeper.h"
#include "notice.h"
#include "reader/kept.h"
#include "reader/traces.h"
#include "session.h"
#include "work_folder.h"

#include <glib/gstdio.h>
#include <signal.h>

enum { LOOK_US = 20 * 1000, PATIENCE_US = 60 * G_USEC_PER_SEC };

/* Returns true once the keeper has brought its files up to date, or if there is no keeper. */
static bool ask_keeper(const char *kept, pid_t recorder)
{
	g_autofree char *request = g_build_filename(kept, KEEPER_REQUEST, NULL);
	if (!g_file_set_contents_full(request, "", 0, G_FILE_SET_CONTENTS_NONE, 0600, NULL))
		return !g_file_test(kept, G_FILE_TEST_IS_DIR);
	const gint64 deadline = g_get_monotonic_time() + PATIENCE_US;
	while (g_file_test(request, G_FILE_TEST_EXISTS)) {
		if (g_get_monotonic_time() > deadline || kill(recorder, 0) != 0)
			return false;
		g_usleep(LOOK_US);
	}
	return true;
}

/* The pid of a process that has ended may be another's by now, which the token shows. */
static bool take_snapshot(pid_t pid, uint64_t token, const struct destination *destination)
{
	struct target target;
	g_autoptr(GError) ignored = NULL, error = NULL;
	const bool is_wanted = pid > 0 && target_open(&target, pid, &ignored) &&
	                       target.token == token && target.takes_snapshots;
	if (is_wanted && !joined_snapshot_for_dump(&target, destination->path, &error))
		notice("warning: process %d gave no new snapshot: %s", pid, error->message);
	if (pid > 0)
		target_close(&target);
	return is_wanted;
}

/* Each process has a summary, whose name begins with its pid. Returns true if any was asked. */
static bool take_snapshots(const char *kept, uint64_t token, const struct destination *destination)
{
	g_auto(GStrv) names = traces_files(kept);
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	bool has_asked = false;
	for (char **name = names; *name; name++) {
		const pid_t pid = (pid_t)g_ascii_strtoll(*name, NULL, 10);
		if (kept_name_is_summary(*name) && g_hash_table_add(seen, GINT_TO_POINTER(pid)))
			has_asked |= take_snapshot(pid, token, destination);
	}
	return has_asked;
}

/* The keeper may remove a file meanwhile, to make room for another. */
static bool copy_kept(const char *kept, const struct destination *destination, GError **error)
{
	struct stat status;
	g_auto(GStrv) names = traces_files(kept);
	if (!*names || stat(kept, &status) != 0)
		return true;
	g_autofree char *copies = destination_kept_folder(destination, status.st_uid);
	g_mkdir(copies, 0700);
	for (char **name = names; *name && g_file_test(copies, G_FILE_TEST_IS_DIR); name++) {
		g_autofree char *from = g_build_filename(kept, *name, NULL),
		                *to = g_build_filename(copies, *name, NULL), *bytes = NULL;
		size_t size;
		if ((kept_name_is_summary(*name) || kept_name_is_snapshot(*name)) &&
		    g_file_get_contents(from, &bytes, &size, NULL) &&
		    !g_file_set_contents_full(to, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE,
		                              0600, error))
			return false;
	}
	return true;
}

bool dump_own(const char *session, const char *work_folder, const struct destination *destination,
              GError **error)
{
	g_autofree char *kept = g_build_filename(work_folder, KEPT_FOLDER, NULL);
	return session_dump(session, destination->claim, 0, error) &&
	       copy_kept(kept, destination, error);
}

bool dump_running(const char *session, const struct destination *destination, GError **error)
{
	const struct session_owner owner = session_owner_of(session);
	g_autofree char *work_folder = work_folder_of(owner.pid);
	if (!work_folder) /* the recorder was killed, and only its session is left */
		return session_dump(session, destination->claim, 0, error);
	g_autofree char *kept = g_build_filename(work_folder, KEPT_FOLDER, NULL);
	if (!ask_keeper(kept, owner.pid) ||
	    (take_snapshots(kept, owner.token, destination) && !ask_keeper(kept, owner.pid))) {
		notice("warning: the recorder did not answer, so the dump has no summaries");
		return session_dump(session, destination->claim, 0, error);
	}
	return dump_own(session, work_folder, destination, error);
}
