#include "salvage.h"

#include "graph.h"
#include "scratch.h"
#include "traces.h"

#include <glib/gstdio.h>
#include <unistd.h>

/* LTTng pads its packets to whole pages, and begins each with a magic number and the trace's id. */
enum { PAGE = 4096, MAGIC_SIZE = 4, UUID_SIZE = 16 };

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

/* A packet is recognised by either the magic number or the id, since the other may be damaged. */
static GArray *packet_starts(GMappedFile *stream)
{
	GArray *starts = g_array_new(FALSE, FALSE, sizeof(size_t));
	const char *bytes = g_mapped_file_get_contents(stream);
	for (size_t at = PAGE; at + MAGIC_SIZE <= g_mapped_file_get_length(stream); at += PAGE)
		if (memcmp(bytes + at, bytes, MAGIC_SIZE) == 0 ||
		    (at + MAGIC_SIZE + UUID_SIZE <= g_mapped_file_get_length(stream) &&
		     memcmp(bytes + at + MAGIC_SIZE, bytes + MAGIC_SIZE, UUID_SIZE) == 0))
			g_array_append_val(starts, at);
	return starts;
}

static bool copy_start(GMappedFile *stream, size_t size, const char *path)
{
	return scratch_write(path, g_mapped_file_get_contents(stream), size, NULL);
}

/*
 * Finds by bisection how many of the stream's packets babeltrace2 will open, and keeps those. The
 * first guess is all but the last packet, which is right for a file that was cut short.
 */
static bool shorten(const char *bench, const char *path)
{
	g_autoptr(GMappedFile) stream = g_mapped_file_new(path, FALSE, NULL);
	if (!stream)
		return false;
	g_autoptr(GArray) starts = packet_starts(stream);
	unsigned good = 0, bad = starts->len + 1, tried = 0;
	while (good + 1 < bad) {
		tried = tried ? (good + bad) / 2 : starts->len;
		const bool is_good =
		        copy_start(stream, g_array_index(starts, size_t, tried - 1), path) &&
		        opens(bench);
		*(is_good ? &good : &bad) = tried;
	}
	return good &&
	       (good == tried || copy_start(stream, g_array_index(starts, size_t, good - 1), path));
}

/*
 * Tries one stream alone in the folder `bench`, and moves as much of it as opens to `folder`.
 * Returns false if the stream is damaged.
 */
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
