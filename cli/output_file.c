#include "output_file.h"

#include "failure.h"
#include "model/model.h"
#include "reader/traces.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACCESS_LIST "system.posix_acl_access"

/*
 * Returns the mode bits of the classes of users (group, others) that lack a permission on the path.
 * `for_others` names the permission: S_IROTH or S_IXOTH.
 */
static mode_t shut_out_by(const char *path, mode_t for_others)
{
	struct stat status;
	if (stat(path, &status) != 0)
		return S_IRWXG | S_IRWXO;
	const mode_t for_group = status.st_gid == getegid() ? for_others << 3 : for_others;
	return (status.st_mode & for_group ? 0 : S_IRWXG) |
	       (status.st_mode & for_others ? 0 : S_IRWXO);
}

static mode_t shut_out_of_trace(const char *trace)
{
	g_autofree char *folder = g_strdup(trace);
	g_auto(GStrv) names = traces_files(trace);
	mode_t shut_out = 0;
	for (char **name = names; *name; name++) {
		g_autofree char *path = g_build_filename(trace, *name, NULL);
		shut_out |= shut_out_by(path, S_IROTH);
	}
	for (; *folder; *strrchr(folder, '/') = '\0')
		shut_out |= shut_out_by(folder, S_IXOTH);
	return shut_out;
}

/* The kernel also applies the umask to this mode when it creates the file. */
static mode_t mode_for_new_file(char *const *folders)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(GPtrArray) traces = traces_find(folders, &error);
	mode_t mode = DEFFILEMODE;
	if (!traces)
		return S_IRUSR | S_IWUSR;
	FOR_EACH (const char, trace, traces)
		mode &= ~shut_out_of_trace(trace);
	return mode;
}

/*
 * If the group or the access list cannot be copied, the group's permission bits are dropped,
 * because they would apply to different users.
 */
static void copy_permissions(int draft, const char *path, const struct stat *old)
{
	g_autofree char *list = g_malloc(XATTR_SIZE_MAX);
	const ssize_t length = getxattr(path, ACCESS_LIST, list, XATTR_SIZE_MAX);
	const bool has_group = fchown(draft, old->st_uid, old->st_gid) == 0 ||
	                       fchown(draft, (uid_t)-1, old->st_gid) == 0;
	fremovexattr(draft, ACCESS_LIST); /* the draft may have inherited one from its folder */
	const bool is_alike = has_group && (length <= 0 || fsetxattr(draft, ACCESS_LIST, list,
	                                                             (size_t)length, 0) == 0);
	fchmod(draft, old->st_mode & (is_alike ? ACCESSPERMS : S_IRWXU | S_IRWXO));
}

static int open_descriptor(struct output_file *file, char *const *folders)
{
	struct stat old;
	const bool exists = lstat(file->path, &old) == 0;
	if (exists && !S_ISREG(old.st_mode))
		return open(file->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOCTTY,
		            mode_for_new_file(folders));
	file->draft = g_strconcat(file->path, ".XXXXXX", NULL);
	const int draft =
	        g_mkstemp_full(file->draft, O_WRONLY | O_CLOEXEC,
	                       exists ? S_IRUSR | S_IWUSR : (int)mode_for_new_file(folders));
	if (exists && draft >= 0)
		copy_permissions(draft, file->path, &old);
	return draft;
}

bool output_file_open(struct output_file *file, const char *path, char *const *folders,
                      GError **error)
{
	*file = (struct output_file){stdout, path, NULL};
	if (strcmp(path, "-") == 0)
		return true;
	const int descriptor = open_descriptor(file, folders);
	if (descriptor >= 0 && (file->stream = fdopen(descriptor, "w")))
		return true;
	fail(error, "cannot write %s: %s", path, g_strerror(errno));
	g_clear_pointer(&file->draft, g_free);
	return false;
}

bool output_file_close(struct output_file *file, GError **error)
{
	g_autofree char *draft = g_steal_pointer(&file->draft);
	const bool is_written = !ferror(file->stream);
	if (fclose(file->stream) == 0 && is_written && (!draft || rename(draft, file->path) == 0))
		return true;
	fail(error, "cannot write %s: %s", file->path, g_strerror(errno));
	if (draft)
		unlink(draft);
	return false;
}
