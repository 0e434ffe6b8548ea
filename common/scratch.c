#include "scratch.h"

#include <ftw.h>
#include <stdio.h>

enum { OPEN_FOLDERS = 8 };

char *scratch_new(GError **error)
{
	return g_dir_make_tmp("gclife-XXXXXX", error);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *place)
{
	(void)remove(path);
	return 0;
}

void scratch_remove(char *path)
{
	if (path)
		nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
	g_free(path);
}

/* If the file exists, GLib either waits for the disk or, in 2.74, fails to truncate it. */
bool scratch_write(const char *path, const char *bytes, size_t length, GError **error)
{
	(void)remove(path);
	return g_file_set_contents_full(path, bytes, (gssize)length, G_FILE_SET_CONTENTS_NONE, 0600,
	                                error);
}
