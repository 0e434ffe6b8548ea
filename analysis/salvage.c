#include "salvage.h"

#include "graph.h"
#include "scratch.h"
#include "traces.h"

#include <glib/gstdio.h>
#include <unistd.h>

/* LTTng pads its packets to whole pages, and CTF begins each with this. */
enum { PAGE = 4096 };
#define MAGIC UINT32_C(0xc1fc1fc1)

static bool opens(const char *folder)
{
	struct survey survey;
	return graph_survey(folder, &survey, NULL);
}

static bool link_into(const char *folder, const char *trace, const char *name)
{
	g_autofree char *file = g_build_filename(trace, name, NULL),
	                *link = g_build_filename(folder, name, NULL);
	return symlink(file, link) == 0;
}

static GArray *packet_starts(GMappedFile *stream)
{
	GArray *starts = g_array_new(FALSE, FALSE, sizeof(size_t));
	const char *bytes = g_mapped_file_get_contents(stream);
	for (size_t at = PAGE; at + sizeof(uint32_t) <= g_mapped_file_get_length(stream);
	     at += PAGE)
		if (memcmp(bytes + at, &(uint32_t){MAGIC}, sizeof(uint32_t)) == 0)
			g_array_append_val(starts, at);
	return starts;
}

/* Drops the last packet, which mends a file that was cut short; then half of the rest at a time. */
static bool shorten(const char *bench, const char *path)
{
	g_autoptr(GMappedFile) stream = g_mapped_file_new(path, FALSE, NULL);
	g_autoptr(GArray) starts = stream ? packet_starts(stream) : NULL;
	g_unlink(path);
	if (!starts || !starts->len ||
	    !g_file_set_contents_full(path, g_mapped_file_get_contents(stream),
	                              (gssize)g_array_index(starts, size_t, starts->len - 1),
	                              G_FILE_SET_CONTENTS_NONE, 0600, NULL))
		return false;
	for (unsigned kept = starts->len; kept; kept /= 2)
		if (truncate(path, (off_t)g_array_index(starts, size_t, kept - 1)) == 0 &&
		    opens(bench))
			return true;
	return false;
}

/* Tries a stream alone on the bench, and moves what opens to the folder. False for damage. */
static bool save(const char *trace, const char *name, const char *bench, const char *folder)
{
	g_autofree char *tried = g_build_filename(bench, name, NULL),
	                *saved = g_build_filename(folder, name, NULL);
	const bool is_sound = link_into(bench, trace, name) && opens(bench);
	if (!(is_sound || shorten(bench, tried)) || g_rename(tried, saved) != 0)
		g_unlink(tried);
	return is_sound;
}

char *salvage(const char *trace, char **damaged)
{
	char *bench = scratch_new(NULL), *folder = scratch_new(NULL);
	g_auto(GStrv) names = traces_files(trace);
	const bool is_ready = bench && folder && link_into(bench, trace, "metadata") &&
	                      link_into(folder, trace, "metadata");
	for (char **name = names; is_ready && *name; name++)
		if (strcmp(*name, "metadata") != 0 && !save(trace, *name, bench, folder) &&
		    !*damaged)
			*damaged = g_strdup(*name);
	scratch_remove(bench);
	if (is_ready && opens(folder))
		return folder;
	scratch_remove(folder);
	return NULL;
}
