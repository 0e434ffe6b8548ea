#include "traces.h"

#include "failure.h"
#include "seal.h"

#include <errno.h>
#include <fts.h>
#include <sys/stat.h>

/*
 * LTTng's deepest path is host/session/archives/chunk/ust/uid/N/64-bit. Links may make it deeper.
 */
enum { MAX_DEPTH = 32 };

static int by_name(const FTSENT **left, const FTSENT **right)
{
	return strcmp((*left)->fts_name, (*right)->fts_name);
}

struct search {
	GPtrArray *traces, *broken_links;
	GHashTable *metadata; /* the files that have been found, by device and inode */
};

static bool is_new(GHashTable *seen, const struct stat *status)
{
	return g_hash_table_add(seen, g_strdup_printf("%ju %ju", (uintmax_t)status->st_dev,
	                                              (uintmax_t)status->st_ino));
}

/*
 * A link to a folder that contains the link is a loop, even if that folder is outside the search.
 */
static bool leads_upwards(const FTSENT *entry)
{
	g_autofree char *parent = g_path_get_dirname(entry->fts_path),
	                *here = realpath(parent, NULL), *target = realpath(entry->fts_path, NULL);
	return entry->fts_level && here && target && g_str_has_prefix(here, target) &&
	       (!target[1] || here[strlen(target)] == '/' || !here[strlen(target)]);
}

/* Returns whether the entry is a file that marks its folder as a trace. */
static bool take_file(struct search *search, const FTSENT *entry)
{
	if (entry->fts_info != FTS_F ||
	    (strcmp(entry->fts_name, "metadata") != 0 && strcmp(entry->fts_name, SEAL_FILE) != 0))
		return false;
	g_autofree char *folder = g_path_get_dirname(entry->fts_path),
	                *trace = realpath(folder, NULL);
	if (is_new(search->metadata, entry->fts_statp) && trace &&
	    !g_ptr_array_find_with_equal_func(search->traces, trace, g_str_equal, NULL))
		g_ptr_array_add(search->traces, g_steal_pointer(&trace));
	return true;
}

static bool search_folder(struct search *search, const char *folder, GError **error)
{
	g_autofree char *root = realpath(folder, NULL);
	if (!root)
		return fail(error, "%s: %s", folder, g_strerror(errno));
	if (!g_file_test(root, G_FILE_TEST_IS_DIR))
		return fail(error, "%s is a file; a trace is a folder", folder);
	g_autoptr(GHashTable) visited =
	        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	FTS *tree = fts_open((char *[]){root, NULL}, FTS_LOGICAL | FTS_NOCHDIR, by_name);
	unsigned entries = 0, found = 0;
	for (FTSENT *entry; tree && !*error && (entry = fts_read(tree));) {
		entries += entry->fts_level > 0;
		if (entry->fts_info == FTS_DNR) /* it may hold a part of the trace */
			fail(error, "%s: %s", entry->fts_path, g_strerror(entry->fts_errno));
		if ((entry->fts_info == FTS_SLNONE || entry->fts_info == FTS_NS) &&
		    search->broken_links)
			g_ptr_array_add(search->broken_links, g_strdup(entry->fts_path));
		if (entry->fts_info == FTS_D &&
		    (entry->fts_level >= MAX_DEPTH || leads_upwards(entry) ||
		     !is_new(visited, entry->fts_statp)))
			fts_set(tree, entry, FTS_SKIP);
		found += take_file(search, entry);
	}
	if (tree)
		fts_close(tree);
	if (!found && !*error)
		fail(error,
		     entries ? "%s is no trace: there is no CTF file named 'metadata' in or below "
		               "it"
		             : "%s is no trace: the folder is empty",
		     folder);
	return !*error;
}

GPtrArray *traces_search(char *const *folders, GPtrArray *broken_links, GError **error)
{
	g_autoptr(GPtrArray) traces = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GHashTable) metadata =
	        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct search search = {traces, broken_links, metadata};
	for (; *folders; folders++)
		if (!search_folder(&search, *folders, error))
			return NULL;
	return g_steal_pointer(&traces);
}

GPtrArray *traces_find(char *const *folders, GError **error)
{
	return traces_search(folders, NULL, error);
}

static int by_text(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

GStrv traces_files(const char *trace)
{
	GPtrArray *names = g_ptr_array_new();
	g_autoptr(GDir) entries = g_dir_open(trace, 0, NULL);
	for (const char *name; entries && (name = g_dir_read_name(entries));) {
		g_autofree char *path = g_build_filename(trace, name, NULL);
		if (*name != '.' && g_file_test(path, G_FILE_TEST_IS_REGULAR))
			g_ptr_array_add(names, g_strdup(name));
	}
	g_ptr_array_sort(names, by_text);
	g_ptr_array_add(names, NULL);
	return (GStrv)g_ptr_array_free(names, FALSE);
}

/* A relay names the folder after the session and the time at which that began. */
bool traces_is_relayed(const char *trace)
{
	g_autofree char *path = g_canonicalize_filename(trace, NULL);
	return g_regex_match_simple(
	        "/gclife-(record|attach)-\\d+-[[:xdigit:]]+-\\d+-\\d{8}-\\d{6}/", path, G_REGEX_RAW,
	        0);
}
