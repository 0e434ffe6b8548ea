#include "destination.h"

#include "failure.h"
#include "format/summary_wire.h"
#include "load/reader.h"
#include "outside/snapshot.h"
#include "reader/seal.h"
#include "reader/traces.h"
#include "scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glib/gstdio.h>

/* LTTng writes in this subfolder. Only one recording can create it, which settles any race. */
#define CLAIM "ust"

enum { BALLAST_BYTES = 64 * 1024 };

static char *fresh_name(void)
{
	g_autoptr(GDateTime) now = g_date_time_new_now_local();
	g_autofree char *stem = g_date_time_format(now, "gclife-%Y%m%d-%H%M%S");
	char *name = g_strdup(stem);
	for (int number = 2; g_mkdir(name, 0700) != 0 && errno == EEXIST; number++) {
		g_free(name);
		name = g_strdup_printf("%s-%d", stem, number);
	}
	return name;
}

static bool has_entries(const char *folder)
{
	g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
	return entries && g_dir_read_name(entries);
}

static unsigned count_missing_folders(const char *name)
{
	unsigned count = 0;
	g_autofree char *path = g_canonicalize_filename(name, NULL);
	for (char *slash; !g_file_test(path, G_FILE_TEST_EXISTS) && (slash = strrchr(path, '/'));
	     count++)
		*slash = '\0';
	return count;
}

bool destination_claim(struct destination *destination, const char *name, GError **error)
{
	destination->new_folders = name ? count_missing_folders(name) : 1;
	destination->name = name ? g_strdup(name) : fresh_name();
	if (g_mkdir_with_parents(destination->name, 0700) != 0 ||
	    !(destination->path = realpath(destination->name, NULL)))
		return fail(error, "cannot make the folder %s: %s", destination->name,
		            g_strerror(errno));
	g_autofree char *claim = g_build_filename(destination->path, CLAIM, NULL);
	int cause = has_entries(destination->path) ? EEXIST : g_mkdir(claim, 0700) ? errno : 0;
	if (cause == EEXIST)
		return fail(
		        error,
		        "%s is not empty, and a trace is never overwritten; choose another folder",
		        destination->name);
	if (cause)
		return fail(error, "cannot write to %s: %s", destination->name, g_strerror(cause));
	destination->claim = g_steal_pointer(&claim);
	destination->ballast = open(destination->path, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
	fallocate(destination->ballast, 0, 0, BALLAST_BYTES);
	return true;
}

static int make_private(const char *path, const struct stat *status, int kind,
                        G_GNUC_UNUSED struct FTW *place)
{
	return kind == FTW_SL || kind == FTW_NS ? 0 : chmod(path, status->st_mode & S_IRWXU);
}

bool destination_make_private(const struct destination *destination, GError **error)
{
	enum { OPEN_FOLDERS = 16 };
	return nftw(destination->path, make_private, OPEN_FOLDERS, FTW_PHYS) == 0 ||
	       fail(error, "cannot make %s private, as --values needs: %s; choose a new folder",
	            destination->name, g_strerror(errno));
}

bool destination_has_trace(const struct destination *destination)
{
	return destination->claim && has_entries(destination->claim);
}

/* LTTng makes this folder for the user's trace. */
char *destination_kept_folder(const struct destination *destination, uid_t user)
{
	return g_strdup_printf("%s/uid/%u/64-bit/" KEPT_FOLDER, destination->claim, user);
}

static bool has_snapshots(const struct destination *destination)
{
	g_autofree char *folder = g_build_filename(destination->path, SNAPSHOTS_FOLDER, NULL);
	return has_entries(folder);
}

void destination_erase_snapshots(const struct destination *destination)
{
	if (destination->claim)
		scratch_remove(g_build_filename(destination->path, SNAPSHOTS_FOLDER, NULL));
}

static enum { UNREAD, EVENTLESS, EVENTFUL } content;

static bool has_content(const struct model *model)
{
	content = model->processes->len || model->problems->len || model->window ? EVENTFUL
	                                                                         : EVENTLESS;
	return content == EVENTFUL;
}

void destination_erase_if_eventless(const struct destination *destination)
{
	if (!destination_has_trace(destination))
		return;
	content = UNREAD;
	g_autoptr(GError) ignored = NULL;
	model_free(reader_read((char *[]){destination->claim, NULL},
	                       &(struct interests){.has_enough = has_content}, NULL, &ignored));
	if (content != EVENTLESS)
		return;
	scratch_remove(g_strdup(destination->claim));
	g_mkdir(destination->claim, 0700);
}

bool destination_drop_if_empty(const struct destination *destination)
{
	if (!destination->claim || g_rmdir(destination->claim) != 0)
		return false;
	if (has_snapshots(destination))
		return false;
	g_autofree char *folder = g_strdup(destination->path);
	for (unsigned i = 0; i < destination->new_folders && g_rmdir(folder) == 0; i++)
		*strrchr(folder, '/') = '\0';
	return true;
}

bool destination_seal(const struct destination *destination, const struct counts *counts,
                      GError **error)
{
	if (destination->claim)
		close(destination->ballast);
	g_autoptr(GError) none = NULL;
	g_autoptr(GPtrArray) traces =
	        destination->claim ? traces_find((char *[]){destination->claim, NULL}, &none)
	                           : NULL;
	for (unsigned i = 0; traces && i < traces->len; i++)
		if (!seal_write(traces->pdata[i], error))
			return false;
	return !traces || !counts || !(counts->born || counts->disk_was_full || counts->is_dump) ||
	       counts_write(traces->pdata[0], counts, error);
}

void destination_clear(struct destination *destination)
{
	g_free(destination->name);
	g_free(destination->path);
	g_free(destination->claim);
}
