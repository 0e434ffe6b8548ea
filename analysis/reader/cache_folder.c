#include "cache_folder.h"

#include "traces.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

/* g_get_user_cache_dir() would print a warning for a user who has no home. */
char *cache_folder_path(const char *name)
{
	const char *caches = g_getenv("XDG_CACHE_HOME"), *home = g_getenv("HOME");
	if (caches && g_path_is_absolute(caches))
		return g_build_filename(caches, "gclife", "replays", name, NULL);
	return home && g_path_is_absolute(home)
	               ? g_build_filename(home, ".cache", "gclife", "replays", name, NULL)
	               : NULL;
}

static guint32 checksum_of(const char *bytes, size_t length)
{
	return (guint32)crc32(0, (const Bytef *)bytes, (uInt)length);
}

bool cache_folder_read(const char *path, GString *bytes)
{
	g_autofree char *contents = NULL;
	struct stat status;
	guint32 checksum;
	size_t length;
	if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_uid != geteuid() ||
	    (size_t)status.st_size > CACHE_LARGEST_FILE + sizeof checksum ||
	    !g_file_get_contents(path, &contents, &length, NULL) || length < sizeof checksum)
		return false;
	length -= sizeof checksum;
	memcpy(&checksum, contents + length, sizeof checksum);
	g_string_append_len(bytes, contents, (gssize)length);
	return checksum == checksum_of(contents, length);
}

/*
 * Makes the folder, if the nearest part of its path that exists belongs to the user. Under sudo,
 * HOME may be that of another user, who could not remove root's folders.
 */
static bool make_own_folder(const char *folder)
{
	g_autofree char *nearest = g_strdup(folder);
	struct stat status;
	for (char *slash; stat(nearest, &status) != 0; *slash = '\0')
		if (!(slash = strrchr(nearest, '/')))
			return false;
	return status.st_uid == geteuid() && g_mkdir_with_parents(folder, 0700) == 0;
}

struct entry {
	const char *name;
	gint64 used_at;
	size_t size;
};

static int latest_first(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;
	return (a->used_at < b->used_at) - (a->used_at > b->used_at);
}

/* Leaves room in the folder for one more file of this size. */
static void make_room(const char *folder, size_t size)
{
	g_auto(GStrv) names = traces_files(folder);
	g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(struct entry));
	for (char **name = names; *name; name++) {
		g_autofree char *path = g_build_filename(folder, *name, NULL);
		struct stat status;
		if (lstat(path, &status) == 0)
			g_array_append_vals(
			        entries,
			        &(struct entry){*name, status.st_mtime, (size_t)status.st_size}, 1);
	}
	g_array_sort(entries, latest_first);
	for (unsigned i = 0; i < entries->len; i++) {
		const struct entry *entry = &g_array_index(entries, struct entry, i);
		g_autofree char *path = g_build_filename(folder, entry->name, NULL);
		size += entry->size;
		if (i + 1 >= CACHE_MOST_FILES || size > CACHE_MOST_BYTES)
			cache_folder_remove(path);
	}
}

void cache_folder_write(const char *path, GString *bytes)
{
	g_autofree char *folder = g_path_get_dirname(path);
	const guint32 checksum = checksum_of(bytes->str, bytes->len);
	g_string_append_len(bytes, (const char *)&checksum, sizeof checksum);
	/* Writing more than `ulimit -f` allows would end the command with SIGXFSZ. */
	struct rlimit limit;
	if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || bytes->len > limit.rlim_cur ||
	    !make_own_folder(folder))
		return;
	/* GLib would wait for the disk before it replaced a file, and would keep that file's mode.
	 */
	cache_folder_remove(path);
	make_room(folder, bytes->len);
	g_file_set_contents_full(path, bytes->str, (gssize)bytes->len,
	                         G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
	                         0600, NULL);
}

void cache_folder_note_use(const char *path)
{
	utimensat(AT_FDCWD, path, NULL, 0);
}

void cache_folder_remove(const char *path)
{
	unlink(path);
}
