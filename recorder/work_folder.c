#include "work_folder.h"

#include "scratch.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

#define LOCK_FILE "gclife-recorder.lock"

/*
 * The lock file gets its final name only once it is locked, so no other recorder can take a new
 * folder for an abandoned one. On a file system without locks, it never gets that name.
 */
bool work_folder_make(struct work_folder *folder, GError **error)
{
	if (!(folder->path = scratch_new(error)))
		return false;
	g_autofree char *draft = g_build_filename(folder->path, "new-lock", NULL),
	                *lock = g_build_filename(folder->path, LOCK_FILE, NULL);
	folder->lock = open(draft, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (folder->lock >= 0 && flock(folder->lock, LOCK_EX | LOCK_NB) == 0)
		(void)g_rename(draft, lock);
	return true;
}

void work_folder_remove(struct work_folder *folder)
{
	if (!folder->path)
		return;
	scratch_remove(g_steal_pointer(&folder->path));
	if (folder->lock >= 0)
		close(folder->lock);
}

/* The recorder may have a /tmp of its own, as a service of systemd can. */
char *work_folder_of(pid_t recorder)
{
	g_autofree char *descriptors = g_strdup_printf("/proc/%d/fd", recorder);
	g_autoptr(GDir) entries = g_dir_open(descriptors, 0, NULL);
	for (const char *name; entries && (name = g_dir_read_name(entries));) {
		g_autofree char *link = g_build_filename(descriptors, name, NULL),
		                *path = g_file_read_link(link, NULL);
		if (path && g_str_has_suffix(path, "/" LOCK_FILE))
			return g_strdup_printf("/proc/%d/root%.*s", recorder,
			                       (int)(strlen(path) - strlen("/" LOCK_FILE)), path);
	}
	return NULL;
}

static bool is_private_folder(const char *path)
{
	struct stat status;
	return lstat(path, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
	       !(status.st_mode & (S_IWGRP | S_IWOTH));
}

static void remove_if_abandoned(const char *path, bool (*vacate)(const char *path))
{
	g_autofree char *file = g_build_filename(path, LOCK_FILE, NULL);
	const int lock = open(file, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
	if (lock < 0)
		return;
	if (flock(lock, LOCK_EX | LOCK_NB) == 0 && vacate(path))
		scratch_remove(g_strdup(path));
	close(lock);
}

void work_folder_remove_abandoned(bool (*vacate)(const char *path))
{
	g_autoptr(GDir) entries = g_dir_open(g_get_tmp_dir(), 0, NULL);
	for (const char *name; entries && (name = g_dir_read_name(entries));) {
		g_autofree char *path = g_build_filename(g_get_tmp_dir(), name, NULL);
		if (g_pattern_match_simple("gclife-??????", name) && is_private_folder(path))
			remove_if_abandoned(path, vacate);
	}
}
