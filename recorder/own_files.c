#include "own_files.h"

#include "format/summary_wire.h"
#include "model/model.h"
#include "outside/snapshot.h"
#include "reader/seal.h"
#include "reader/traces.h"

#include <fts.h>
#include <glib/gstdio.h>

/* These are regular expressions for paths below the recording's folder. */
#define TRACE "ust/uid/\\d+/\\d+-bit"
#define EVENTS "(" CHANNEL_ROTATED "|" CHANNEL_FLIGHT ")_\\d+(_\\d+)?"
#define NAMES CHANNEL_NAMES "_\\d+(_\\d+)?"
#define KEPT TRACE "/" KEPT_FOLDER "/-?\\d+-[[:xdigit:]]{16}"
#define OUTSIDE SNAPSHOTS_FOLDER "/[[:alnum:]]{6}"
#define UNFINISHED "(\\.[[:alnum:]]{6})?" /* a file whose writer was killed before renaming it */
#define WHOLE(pattern) "^(" pattern ")\\z"

static const char *const patterns[] = {
        [OWN_EVENTS] = WHOLE(TRACE "/" EVENTS),
        [OWN_SNAPSHOT] = WHOLE(KEPT "\\" KEPT_SNAPSHOT "\\d+" UNFINISHED),
        [OWN_SUMMARY] = WHOLE(KEPT "\\" KEPT_SUMMARY),
        [OWN_OTHER] = WHOLE(TRACE "/(metadata|\\" SEAL_FILE "|\\.counts|" NAMES "|index/" NAMES
                                  "\\.idx)|" KEPT "\\" KEPT_SUMMARY UNFINISHED "|(" OUTSIDE
                                  "/)?names/[[:alnum:]]{1,6}\\.gz|" OUTSIDE
                                  "/(metadata|\\" SEAL_FILE "|" CHANNEL_WHOLE "_0)")};
static const char folders[] = WHOLE("ust(/uid(/\\d+)?)?|" TRACE "(/index|/" KEPT_FOLDER
                                    ")?|names|" SNAPSHOTS_FOLDER "|" OUTSIDE "(/names)?");

static bool matches(const char *pattern, const char *path)
{
	return g_regex_match_simple(pattern, path, G_REGEX_RAW, 0);
}

static char *index_of(const char *stream)
{
	g_autofree char *folder = g_path_get_dirname(stream);
	return g_strconcat(folder, "/index/", basename(stream), ".idx", NULL);
}

/* An index is not in the list of files, so this checks that no link leads to it. */
static uint64_t index_size(const char *stream)
{
	g_autofree char *index = index_of(stream), *folder = g_path_get_dirname(index);
	struct stat status;
	return !g_file_test(folder, G_FILE_TEST_IS_SYMLINK) && lstat(index, &status) == 0 &&
	                       S_ISREG(status.st_mode)
	               ? MAX((uint64_t)status.st_blocks * 512, 1)
	               : 0;
}

static void add_if_own(GArray *files, const FTSENT *entry, const char *below)
{
	const struct stat *status = entry->fts_statp;
	enum own_sort sort = OWN_EVENTS;
	while (sort <= OWN_OTHER && !matches(patterns[sort], below))
		sort++;
	if (sort > OWN_OTHER)
		return;
	const struct own_file file = {
	        g_strdup(entry->fts_path), sort,
	        (uint64_t)MAX(MAX(status->st_blocks * 512, status->st_size), 1) +
	                (sort == OWN_EVENTS ? index_size(entry->fts_path) : 0),
	        (uint64_t)status->st_mtim.tv_sec * 1000000000 + (uint64_t)status->st_mtim.tv_nsec};
	g_array_append_val(files, file);
}

static void clear_file(void *file)
{
	g_free(((struct own_file *)file)->path);
}

static int oldest_first(const void *left, const void *right)
{
	const struct own_file *a = left, *b = right;
	return (a->modified > b->modified) - (a->modified < b->modified);
}

/* `inner_first`, if it is not null, receives the paths of the recording's subfolders. */
static GArray *search(const char *run, GPtrArray *inner_first)
{
	GArray *files = g_array_new(FALSE, FALSE, sizeof(struct own_file));
	g_array_set_clear_func(files, clear_file);
	FTS *tree = fts_open((char *[]){(char *)run, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
	for (FTSENT *entry; tree && (entry = fts_read(tree));) {
		if (entry->fts_level < 1)
			continue;
		const char *below = entry->fts_path + strlen(run);
		below += *below == '/';
		if (entry->fts_info == FTS_F)
			add_if_own(files, entry, below);
		else if (entry->fts_info == FTS_D && !matches(folders, below))
			fts_set(tree, entry, FTS_SKIP);
		else if (entry->fts_info == FTS_DP && inner_first && matches(folders, below))
			g_ptr_array_add(inner_first, g_strdup(entry->fts_path));
	}
	if (tree)
		fts_close(tree);
	g_array_sort(files, oldest_first);
	return files;
}

GArray *own_files_find(const char *run)
{
	return search(run, NULL);
}

static void remove_with_index(struct own_file *file)
{
	g_autofree char *index = index_of(file->path);
	if (file->sort == OWN_EVENTS && index_size(file->path))
		g_unlink(index);
	g_unlink(file->path);
	file->size = 0;
}

void own_file_remove(struct own_file *file)
{
	g_autofree char *trace = g_path_get_dirname(file->path);
	if (file->sort == OWN_EVENTS)
		seal_leave_out(trace, basename(file->path));
	remove_with_index(file);
}

void own_files_remove_all(const char *run)
{
	g_autoptr(GPtrArray) subfolders = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GArray) files = search(run, subfolders);
	FOR_EACH_ITEM (struct own_file, file, files)
		remove_with_index(file);
	FOR_EACH (const char, folder, subfolders)
		g_rmdir(folder);
}
