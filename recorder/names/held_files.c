#include "held_files.h"

#include "recorder/outside/running.h"
#include "symbols/binary_search.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	MOST_FILES = 512, /* which leaves descriptors for the recording itself */
	LARGEST_COPY = 16 << 20,
	MOST_COPIED = 64 << 20,
};

struct held {
	char *path; /* as the process knows it; null if it was adopted */
	struct stat status;
	int descriptor;
	bool is_copy;
	bool is_mapped; /* a process is known to have mapped this very file */
	gint64 added_at;
};

static GMutex lock;
static GSList *files;
static bool makes_copies;
static off_t copied_bytes;

void held_files_prefer_copies(void)
{
	makes_copies = true;
}

static struct held *find(const char *path, const struct stat *status)
{
	for (const GSList *each = files; each; each = each->next) {
		struct held *held = each->data;
		if (held->status.st_ino == status->st_ino &&
		    held->status.st_dev == status->st_dev &&
		    memcmp(&held->status.st_mtim, &status->st_mtim, sizeof status->st_mtim) == 0 &&
		    g_strcmp0(held->path, path) == 0)
			return held;
	}
	return NULL;
}

/* A package manager always replaces a file, and never writes to it in place. */
static bool needs_copy(const struct held *held)
{
	return makes_copies && held->status.st_size <= LARGEST_COPY &&
	       copied_bytes + held->status.st_size <= MOST_COPIED &&
	       !g_str_has_prefix(held->path, "/lib") && !g_str_has_prefix(held->path, "/usr/lib") &&
	       !g_str_has_prefix(held->path, "/usr/bin/") &&
	       !g_str_has_prefix(held->path, "/nix/store/");
}

static void make_copy(struct held *held)
{
	int copy = memfd_create("gclife-held", MFD_CLOEXEC);
	held->is_copy = copy >= 0 && sendfile(copy, held->descriptor, &(off_t){0},
	                                      (size_t)held->status.st_size) == held->status.st_size;
	if (held->is_copy) {
		dup3(copy, held->descriptor, O_CLOEXEC);
		copied_bytes += held->status.st_size;
	}
	if (copy >= 0)
		close(copy);
}

static struct held *hold_new(const char *path, const char *readable)
{
	struct held held = {.descriptor =
	                            g_slist_length(files) < MOST_FILES
	                                    ? open(readable, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
	                                    : -1};
	char magic[SELFMAG];
	if (held.descriptor < 0)
		return NULL;
	if (fstat(held.descriptor, &held.status) != 0 ||
	    pread(held.descriptor, magic, SELFMAG, 0) != SELFMAG ||
	    memcmp(magic, ELFMAG, SELFMAG) != 0) {
		close(held.descriptor);
		return NULL;
	}
	held.path = g_strdup(path);
	if (path && needs_copy(&held))
		make_copy(&held);
	files = g_slist_prepend(files, g_memdup2(&held, sizeof held));
	return files->data;
}

static void hold(const char *path, const char *readable, bool is_mapped)
{
	struct stat status;
	if (stat(readable, &status) != 0 || !S_ISREG(status.st_mode))
		return;
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
	struct held *held = find(path, &status);
	if (!held && !(held = hold_new(path, readable)))
		return;
	held->is_mapped |= is_mapped;
	held->added_at = g_get_monotonic_time();
}

void held_files_add(const char *path)
{
	hold(path, path, false);
}

void held_files_add_mapped(const char *path, const char *readable)
{
	hold(path, readable, true);
}

/* Only root can open a library again once it has been replaced, so this goes by the inode alone. */
static bool renew(const struct mapping *mapping)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
	bool is_held = false;
	for (const GSList *each = files; each; each = each->next) {
		struct held *held = each->data;
		if (held->status.st_ino != mapping->inode ||
		    g_strcmp0(held->path, mapping->path) != 0)
			continue;
		held->added_at = g_get_monotonic_time();
		is_held |= held->is_mapped && !held->is_copy;
	}
	return is_held;
}

bool held_files_add_process(pid_t pid)
{
	g_autoptr(GStringChunk) texts = g_string_chunk_new(PATH_MAX);
	g_autoptr(GArray) mappings = g_array_new(FALSE, FALSE, sizeof(struct mapping));
	running_mappings(pid, texts, mappings);
	FOR_EACH_ITEM (const struct mapping, mapping, mappings) {
		if (!mapping->is_executable || !*mapping->path || renew(mapping))
			continue;
		g_autofree char *readable = running_file_of(pid, mapping);
		if (readable)
			held_files_add_mapped(mapping->path, readable);
	}
	return mappings->len;
}

void held_files_adopt(pid_t recorder)
{
	g_autofree char *folder = g_strdup_printf("/proc/%d/fd", recorder);
	g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
	for (const char *name; entries && (name = g_dir_read_name(entries));) {
		g_autofree char *readable = g_build_filename(folder, name, NULL);
		hold(NULL, readable, false);
	}
}

void held_files_release(gint64 time)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
	for (GSList **link = &files; *link;) {
		struct held *held = (*link)->data;
		if (held->added_at >= time) {
			link = &(*link)->next;
			continue;
		}
		*link = g_slist_delete_link(*link, *link);
		copied_bytes -= held->is_copy ? held->status.st_size : 0;
		close(held->descriptor);
		g_free(held->path);
		g_free(held);
	}
}

/* The kernel marks the path of a program that was replaced before the runtime asked for it. */
static bool has_path(const struct held *held, const char *path)
{
	const char *rest = g_str_has_prefix(path, held->path) ? path + strlen(held->path) : NULL;
	return rest && (!*rest || strcmp(rest, " (deleted)") == 0);
}

/*
 * Returns new descriptors of the files that may be the module's. One that has neither a build id
 * nor a digest is known only if a process has mapped it, and no other file has had its path.
 */
static GArray *candidates_for(const struct module *module)
{
	GArray *descriptors = g_array_new(FALSE, FALSE, sizeof(int));
	const bool is_recognisable = module_is_recognisable(module);
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
	for (const GSList *each = files; each; each = each->next) {
		const struct held *held = each->data;
		if (held->path ? !has_path(held, module->path) : !is_recognisable)
			continue;
		const int descriptor = is_recognisable || held->is_mapped
		                               ? fcntl(held->descriptor, F_DUPFD_CLOEXEC, 0)
		                               : -1;
		g_array_append_val(descriptors, descriptor);
	}
	return descriptors;
}

/* The files are compared without the lock, since a digest may take long. */
int held_files_open(const struct module *module)
{
	g_autoptr(GArray) descriptors = candidates_for(module);
	int found = -1;
	FOR_EACH_ITEM (const int, descriptor, descriptors) {
		if (found < 0 &&
		    (module_is_recognisable(module) ? module_is_in_file(module, *descriptor)
		                                    : descriptors->len == 1))
			found = *descriptor;
		else if (*descriptor >= 0)
			close(*descriptor);
	}
	return found;
}
