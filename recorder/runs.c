#include "runs.h"

#include "failure.h"
#include "model/model.h"
#include "own_files.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>

#define LIST_FILE "gclife-runs"
#define HEADING "# The runs that gclife has recorded in this folder, and may remove to make room.\n"

enum { LARGEST_LIST = 1 << 20, FOLDERS_OF_A_RUN = 8 * 4096 };

static char *run_path(const char *folder, unsigned number)
{
	g_autofree char *name = g_strdup_printf("run-%u", number);
	return g_build_filename(folder, number > 1 ? name : NULL, NULL);
}

static unsigned number_at(const struct runs *runs, unsigned index)
{
	return g_array_index(runs->numbers, unsigned, index);
}

/* The list. */

static void write_list(const struct runs *runs)
{
	g_autoptr(GString) text = g_string_new(HEADING);
	FOR_EACH_ITEM (const unsigned, number, runs->numbers)
		g_string_append_printf(text, "%u\n", *number);
	if (pwrite(runs->list, text->str, text->len, 0) == (ssize_t)text->len)
		(void)!ftruncate(runs->list, (off_t)text->len);
}

/* Returns false unless the file is a list that our own user's gclife has written. */
static bool read_list(struct runs *runs)
{
	struct stat status;
	if (fstat(runs->list, &status) != 0 || !S_ISREG(status.st_mode) ||
	    status.st_uid != geteuid() || status.st_size > LARGEST_LIST)
		return false;
	g_autofree char *text = g_malloc0((size_t)status.st_size + 1);
	if (pread(runs->list, text, (size_t)status.st_size, 0) < 0 ||
	    !g_str_has_prefix(text, HEADING))
		return false;
	g_auto(GStrv) lines = g_strsplit(text + strlen(HEADING), "\n", 0);
	guint64 number, least = 1;
	for (char **line = lines; *line; line++) {
		if (!g_ascii_string_to_unsigned(*line, 10, least, INT_MAX - 1, &number, NULL))
			continue;
		g_array_append_vals(runs->numbers, &(unsigned){(unsigned)number}, 1);
		least = MIN(number + 1, INT_MAX - 1);
	}
	return true;
}

static bool open_list(struct runs *runs, const char *folder, int flags)
{
	g_autofree char *path = g_build_filename(folder, LIST_FILE, NULL);
	runs->list = open(path, flags | O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
	if (runs->list < 0)
		return false;
	runs->folder = realpath(folder, NULL);
	runs->numbers = g_array_new(FALSE, FALSE, sizeof(unsigned));
	return true;
}

static void close_list(struct runs *runs)
{
	if (!runs->numbers)
		return;
	close(runs->list);
	g_array_unref(runs->numbers);
	g_free(runs->folder);
	*runs = (struct runs){0};
}

/* Claiming. */

static void add_run(struct runs *runs, unsigned number)
{
	g_array_append_val(runs->numbers, number);
	write_list(runs);
}

static bool is_taken(const char *folder, unsigned number)
{
	g_autofree char *path = run_path(folder, number);
	struct stat status;
	return lstat(path, &status) == 0;
}

static bool claim_later_run(struct runs *runs, struct destination *destination, const char *name,
                            GError **error)
{
	unsigned number = runs->numbers->len ? number_at(runs, runs->numbers->len - 1) + 1 : 2;
	while (is_taken(name, number))
		number++;
	g_autofree char *path = run_path(name, number);
	const bool is_claimed = destination_claim(destination, path, error);
	if (is_claimed)
		add_run(runs, number);
	else
		close_list(runs);
	return is_claimed;
}

bool runs_claim(struct runs *runs, struct destination *destination, const char *name,
                GError **error)
{
	if (open_list(runs, name, 0) && flock(runs->list, LOCK_EX | LOCK_NB) != 0 &&
	    errno == EWOULDBLOCK) {
		close_list(runs);
		return fail(error, "another gclife is recording to %s; choose another folder",
		            name);
	}
	if (runs->folder && read_list(runs))
		return claim_later_run(runs, destination, name, error);
	close_list(runs);
	if (!destination_claim(destination, name, error))
		return false;
	if (open_list(runs, name, O_CREAT | O_EXCL)) {
		flock(runs->list, LOCK_EX);
		add_run(runs, 1);
	}
	return true;
}

void runs_release(struct runs *runs, bool has_trace)
{
	if (runs->numbers && !has_trace) {
		g_autofree char *path = g_build_filename(runs->folder, LIST_FILE, NULL);
		g_array_set_size(runs->numbers, runs->numbers->len - 1);
		if (runs->numbers->len)
			write_list(runs);
		else
			g_unlink(path);
	}
	close_list(runs);
}

/* Trimming. */

struct run {
	unsigned number;
	char *path;
	GArray *files; /* empty once the run is removed */
};

static void clear_run(void *data)
{
	struct run *run = data;
	g_free(run->path);
	g_array_unref(run->files);
}

static struct run run_at(const struct runs *runs, unsigned index)
{
	char *path = run_path(runs->folder, number_at(runs, index));
	return (struct run){number_at(runs, index), path, own_files_find(path)};
}

static uint64_t size_of(const struct run *first, const struct run *end)
{
	uint64_t sum = 0;
	for (const struct run *run = first; run < end; run++) {
		sum += run->files->len ? FOLDERS_OF_A_RUN : 0;
		FOR_EACH_ITEM (const struct own_file, file, run->files)
			sum += file->size;
	}
	return sum;
}

uint64_t runs_size_of_current(const struct runs *runs)
{
	struct run run = run_at(runs, runs->numbers->len - 1);
	const uint64_t size = size_of(&run, &run + 1);
	clear_run(&run);
	return size;
}

static void remove_run(struct run *run)
{
	own_files_remove_all(run->path);
	if (run->number > 1)
		g_rmdir(run->path);
	g_array_set_size(run->files, 0);
}

/* Rotated files are named CHANNEL_PROCESSOR_NUMBER. Each stream keeps its newest one. */
static bool has_newer_file(const struct run *run, const struct own_file *file)
{
	const size_t stream = (size_t)(strrchr(file->path, '_') - file->path) + 1;
	if (!g_ascii_isdigit(file->path[stream - 2]))
		return false;
	FOR_EACH_ITEM (const struct own_file, other, run->files)
		if (other > file && other->modified > file->modified &&
		    strncmp(other->path, file->path, stream) == 0)
			return true;
	return false;
}

static bool has_summaries(const struct run *run)
{
	FOR_EACH_ITEM (const struct own_file, file, run->files)
		if (file->sort == OWN_SUMMARY)
			return true;
	return false;
}

/* Returns the size of a run that has only its summaries and its latest snapshot left. */
static uint64_t size_of_essentials(const struct run *run)
{
	uint64_t sum = FOLDERS_OF_A_RUN, snapshot = 0;
	FOR_EACH_ITEM (const struct own_file, file, run->files) {
		sum += file->sort == OWN_SUMMARY || file->sort == OWN_OTHER ? file->size : 0;
		snapshot = file->sort == OWN_SNAPSHOT ? file->size : snapshot;
	}
	return sum + snapshot;
}

/* Removes a run's least useful files until it has at most `most` bytes, or else the whole run. */
static void cut_down(struct run *run, uint64_t most)
{
	FOR_EACH_ITEM (struct own_file, file, run->files)
		if (file->sort == OWN_EVENTS && file->size && size_of(run, run + 1) > most &&
		    has_newer_file(run, file))
			own_file_remove(file);
	const bool drops_events = size_of(run, run + 1) > most && has_summaries(run);
	FOR_EACH_ITEM (struct own_file, file, run->files)
		if (file->sort == OWN_EVENTS && file->size && drops_events)
			own_file_remove(file);
	FOR_EACH_ITEM (struct own_file, file, run->files)
		if (file->sort == OWN_SNAPSHOT && file->size && size_of(run, run + 1) > most)
			own_file_remove(file);
	if (size_of(run, run + 1) > most || !run->files->len)
		remove_run(run);
}

/*
 * The latest run comes first, and each gets what the later ones have left. A run leaves half of
 * that to those before it if they need it, so that quick restarts do not erase a long run at once.
 */
uint64_t runs_trim(struct runs *runs, uint64_t most)
{
	if (!runs->numbers || runs->numbers->len < 2)
		return 0;
	g_autoptr(GArray) earlier = g_array_new(FALSE, FALSE, sizeof(struct run));
	g_array_set_clear_func(earlier, clear_run);
	for (unsigned i = 0; i + 1 < runs->numbers->len; i++)
		g_array_append_vals(earlier, (struct run[]){run_at(runs, i)}, 1);
	struct run *first = (void *)earlier->data;
	uint64_t left = most;
	for (unsigned i = earlier->len; i-- > 0;) {
		struct run *run = first + i;
		const uint64_t spared = MIN(size_of(first, run), left / 2);
		cut_down(run, MAX(left - spared, MIN(size_of_essentials(run), left)));
		left -= size_of(run, run + 1);
		if (!run->files->len)
			g_array_remove_index(runs->numbers, i);
	}
	write_list(runs);
	return most - left;
}
