#include "counts.h"

#include <sys/stat.h>

#define COUNTS_FILE ".counts"
#define GROUP "objects"

enum { LARGEST_FILE = 4096 };

bool counts_write(const char *trace, const struct counts *counts, GError **error)
{
	g_autoptr(GKeyFile) keys = g_key_file_new();
	g_key_file_set_uint64(keys, GROUP, "born", counts->born);
	g_key_file_set_uint64(keys, GROUP, "gone", counts->gone);
	g_key_file_set_boolean(keys, GROUP, "disk_was_full", counts->disk_was_full);
	if (counts->is_dump)
		g_key_file_set_boolean(keys, GROUP, "is_dump", TRUE);
	g_autofree char *path = g_build_filename(trace, COUNTS_FILE, NULL),
	                *text = g_key_file_to_data(keys, NULL, NULL);
	return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, error);
}

void counts_add(struct counts *sum, const char *trace)
{
	g_autoptr(GKeyFile) keys = g_key_file_new();
	g_autofree char *path = g_build_filename(trace, COUNTS_FILE, NULL);
	struct stat status;
	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > LARGEST_FILE ||
	    !g_key_file_load_from_file(keys, path, G_KEY_FILE_NONE, NULL))
		return;
	sum->born += g_key_file_get_uint64(keys, GROUP, "born", NULL);
	sum->gone += g_key_file_get_uint64(keys, GROUP, "gone", NULL);
	sum->disk_was_full |= g_key_file_get_boolean(keys, GROUP, "disk_was_full", NULL);
	sum->is_dump |= g_key_file_get_boolean(keys, GROUP, "is_dump", NULL);
}
