#include "traces.h"

#include "failure.h"
#include "seal.h"

#include <errno.h>
#include <fts.h>

/* LTTng's deepest is host/session/archives/chunk/ust/uid/N/64-bit. */
enum { MAX_DEPTH = 12 };

static int by_name(const FTSENT **left, const FTSENT **right)
{
	return strcmp((*left)->fts_name, (*right)->fts_name);
}

static bool search(const char *folder, GPtrArray *traces, GError **error)
{
	g_autofree char *root = realpath(folder, NULL);
	if (!root)
		return fail(error, "%s: %s", folder, g_strerror(errno));
	if (!g_file_test(root, G_FILE_TEST_IS_DIR))
		return fail(error, "%s is a file; a trace is a folder", folder);
	FTS *tree = fts_open((char *[]){root, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, by_name);
	unsigned entries = 0, found = 0;
	for (FTSENT *entry; tree && !*error && (entry = fts_read(tree));) {
		entries += entry->fts_level > 0;
		if (entry->fts_info == FTS_DNR) /* it may hold a part of the trace */
			fail(error, "%s: %s", entry->fts_path, g_strerror(entry->fts_errno));
		if (entry->fts_level >= MAX_DEPTH)
			fts_set(tree, entry, FTS_SKIP);
		if ((strcmp(entry->fts_name, "metadata") != 0 &&
		     strcmp(entry->fts_name, SEAL_FILE) != 0) ||
		    !g_file_test(entry->fts_path, G_FILE_TEST_IS_REGULAR))
			continue;
		g_autofree char *trace = g_path_get_dirname(entry->fts_path);
		found++;
		if (!g_ptr_array_find_with_equal_func(traces, trace, g_str_equal, NULL))
			g_ptr_array_add(traces, g_steal_pointer(&trace));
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

GPtrArray *traces_find(char *const *folders, GError **error)
{
	g_autoptr(GPtrArray) traces = g_ptr_array_new_with_free_func(g_free);
	for (; *folders; folders++)
		if (!search(*folders, traces, error))
			return NULL;
	return g_steal_pointer(&traces);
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
