#include "kept_files.h"

#include "format/summary_wire.h"
#include "model/model.h"
#include "peaks.h"

#include <glib/gstdio.h>

enum { DISK_BLOCK = 4096 };

struct kept_file {
	char *path;
	uint64_t size;
	struct kept_process process;
	bool is_snapshot;
	uint64_t marked_bytes;
};

struct kept_files {
	char *folder;
	uint64_t shares[2]; /* by `is_snapshot` */
	GPtrArray *all;     /* in the order in which they were written */
};

static void file_free(void *data)
{
	struct kept_file *file = data;
	g_free(file->path);
	g_free(file);
}

struct kept_files *kept_files_new(const char *folder, uint64_t for_summaries,
                                  uint64_t for_snapshots)
{
	const struct kept_files files = {g_strdup(folder),
	                                 {for_summaries, for_snapshots},
	                                 g_ptr_array_new_with_free_func(file_free)};
	return g_memdup2(&files, sizeof files);
}

void kept_files_free(struct kept_files *files)
{
	g_ptr_array_unref(files->all);
	g_free(files->folder);
	g_free(files);
}

static void erase(struct kept_files *files, struct kept_file *file)
{
	g_unlink(file->path);
	g_ptr_array_remove(files->all, file);
}

/* A process's snapshots are of no use without its summary, which has the names of its sites. */
static void erase_process(struct kept_files *files, uint64_t identity)
{
	for (unsigned i = files->all->len; i-- > 0;)
		if (((struct kept_file *)files->all->pdata[i])->process.identity == identity)
			erase(files, files->all->pdata[i]);
}

/* A process that has ended is worth more the longer it ran, and the more recently it ended. */
static double worth_of(const struct kept_process *process)
{
	const double now = (double)g_get_monotonic_time() * 1000, end = (double)process->end_time;
	return process->end_time ? (end - (double)process->start_time) / MAX(now - end, 1)
	                         : INFINITY;
}

/* A process's latest snapshot ranks highest, and then the largest of those for its growth. */
static int rank_of(const struct kept_files *files, unsigned index)
{
	const struct kept_file *file = files->all->pdata[index];
	int rank = 2;
	for (unsigned i = index + 1; i < files->all->len && file->is_snapshot && rank; i++) {
		const struct kept_file *later = files->all->pdata[i];
		if (later->is_snapshot && later->process.identity == file->process.identity)
			rank = file->marked_bytes && !later->marked_bytes;
	}
	return rank;
}

/* Returns the file of that sort which is missed least, or null. A running process's summary stays.
 */
static struct kept_file *least_useful(const struct kept_files *files, bool is_snapshot)
{
	struct kept_file *least = NULL;
	int least_rank = 0;
	for (unsigned i = 0; i < files->all->len; i++) {
		struct kept_file *file = files->all->pdata[i];
		if (file->is_snapshot != is_snapshot || !(is_snapshot || file->process.end_time))
			continue;
		const int rank = rank_of(files, i);
		if (least &&
		    (rank != least_rank ? rank > least_rank
		                        : worth_of(&file->process) >= worth_of(&least->process)))
			continue;
		least = file;
		least_rank = rank;
	}
	return least;
}

static uint64_t bytes_used(const struct kept_files *files, bool is_snapshot)
{
	uint64_t sum = 0;
	FOR_EACH (const struct kept_file, file, files->all)
		sum += file->is_snapshot == is_snapshot ? file->size : 0;
	return sum;
}

static void make_room(struct kept_files *files, const struct kept_file *coming)
{
	const bool is_snapshot = coming->is_snapshot;
	struct kept_file *least;
	while (bytes_used(files, is_snapshot) + coming->size > files->shares[is_snapshot] &&
	       (least = least_useful(files, is_snapshot))) {
		if (is_snapshot)
			erase(files, least);
		else
			erase_process(files, least->process.identity);
	}
}

static bool put(struct kept_files *files, struct kept_file file, const char *suffix, GBytes *bytes,
                GError **error)
{
	size_t size;
	const char *data = g_bytes_get_data(bytes, &size);
	g_autofree char *path = g_strdup_printf("%s/%d-%016" G_GINT64_MODIFIER "x%s", files->folder,
	                                        file.process.pid, file.process.identity, suffix);
	file.size = (size + DISK_BLOCK - 1) / DISK_BLOCK * DISK_BLOCK;
	make_room(files, &file);
	g_mkdir_with_parents(files->folder, 0700);
	if (!g_file_set_contents_full(path, data, (gssize)size,
	                              G_FILE_SET_CONTENTS_CONSISTENT |
	                                      G_FILE_SET_CONTENTS_ONLY_EXISTING,
	                              0600, error))
		return false;
	for (unsigned i = files->all->len; i-- > 0;) {
		struct kept_file *other = files->all->pdata[i];
		if (other->process.identity == file.process.identity)
			other->process = file.process;
		if (strcmp(other->path, path) == 0)
			g_ptr_array_remove_index(files->all, i);
	}
	file.path = g_steal_pointer(&path);
	g_ptr_array_add(files->all, g_memdup2(&file, sizeof file));
	return true;
}

bool kept_files_put_summary(struct kept_files *files, const struct kept_process *process,
                            GBytes *bytes, GError **error)
{
	return put(files, (struct kept_file){.process = *process}, KEPT_SUMMARY, bytes, error);
}

static void thin_peaks(struct kept_files *files, uint64_t identity)
{
	struct kept_file *peaks[PEAKS_KEPT];
	uint64_t sizes[PEAKS_KEPT];
	unsigned count = 0;
	FOR_EACH (struct kept_file, file, files->all) {
		if (file->process.identity != identity || !file->marked_bytes ||
		    count == PEAKS_KEPT)
			continue;
		peaks[count] = file;
		sizes[count++] = file->marked_bytes;
	}
	const int dropped = peaks_choose_dropped(sizes, count);
	if (dropped >= 0)
		erase(files, peaks[dropped]);
}

bool kept_files_put_snapshot(struct kept_files *files, const struct kept_process *process,
                             const struct kept_snapshot *snapshot, GBytes *bytes, GError **error)
{
	g_autofree char *suffix =
	        g_strdup_printf(KEPT_SNAPSHOT "%08" G_GUINT64_FORMAT, snapshot->number);
	if (snapshot->marked_bytes)
		thin_peaks(files, process->identity);
	return put(files,
	           (struct kept_file){.process = *process,
	                              .is_snapshot = true,
	                              .marked_bytes = snapshot->marked_bytes},
	           suffix, bytes, error);
}
