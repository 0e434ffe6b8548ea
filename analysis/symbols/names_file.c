#include "names_file.h"

#include "failure.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <zlib.h>

#define SUBJECT_LINE "file\t"
#define CHECK_LINE "check\t"

enum {
	/* The most text in a batch that the writer starts, and in one that the reader accepts. */
	LARGE_BATCH = 256 * 1024,
	LARGEST_BATCH = 64 << 20,
	/* A damaged file could otherwise expand to more than the memory holds. */
	LARGEST_TEXT = 1 << 30,
	READ_BYTES = 16 * 1024,
};

struct names_writer {
	char *folder;
	uint64_t most;
	gzFile file;
	GString *batch;
	char *subject; /* of the batch's last fact */
	GError *failure;
	bool has_stopped;
};

static unsigned long checksum_of(const char *text, size_t length)
{
	return crc32_z(0, (const Bytef *)text, length);
}

struct names_writer *names_writer_new(const char *trace, uint64_t most)
{
	const struct names_writer writer = {g_build_filename(trace, NAMES_FOLDER, NULL), most,
	                                    .batch = g_string_new(NULL)};
	return g_memdup2(&writer, sizeof writer);
}

static bool create(struct names_writer *writer)
{
	g_autofree char *path = g_build_filename(writer->folder, "XXXXXX" NAMES_SUFFIX, NULL);
	mkdir(writer->folder, 0700);
	const int descriptor = g_mkstemp_full(path, O_WRONLY | O_CLOEXEC, 0600);
	return descriptor >= 0 && (writer->file = gzdopen(descriptor, "wb"));
}

static void write_batch(struct names_writer *writer)
{
	GString *batch = writer->batch;
	g_string_append_printf(batch, CHECK_LINE "%lu\n", checksum_of(batch->str, batch->len));
	if (writer->file && (uint64_t)gzoffset(writer->file) >= writer->most)
		fail(&writer->failure, "they would take too much of the room on the disk");
	else if ((!writer->file && !create(writer)) ||
	         gzfwrite(batch->str, batch->len, 1, writer->file) != 1 ||
	         gzflush(writer->file, Z_SYNC_FLUSH) != Z_OK)
		fail(&writer->failure, "cannot write to %s: %s", writer->folder, g_strerror(errno));
	writer->has_stopped = writer->failure;
	g_string_truncate(batch, 0);
	g_clear_pointer(&writer->subject, g_free);
}

void names_writer_add(struct names_writer *writer, const char *subject, const char *question,
                      const char *answer)
{
	if (writer->has_stopped)
		return;
	if (g_strcmp0(subject, writer->subject) != 0) {
		g_free(writer->subject);
		writer->subject = g_strdup(subject);
		g_string_append_printf(writer->batch, SUBJECT_LINE "%s\n", subject);
	}
	g_string_append_printf(writer->batch, "%s%s\n", question, answer);
	if (writer->batch->len > LARGE_BATCH)
		write_batch(writer);
}

bool names_writer_flush(struct names_writer *writer, GError **error)
{
	if (writer->batch->len)
		write_batch(writer);
	if (!writer->failure)
		return true;
	g_propagate_error(error, g_steal_pointer(&writer->failure));
	return false;
}

void names_writer_free(struct names_writer *writer)
{
	if (writer->file)
		gzclose(writer->file);
	g_string_free(writer->batch, TRUE);
	g_clear_error(&writer->failure);
	g_free(writer->subject);
	g_free(writer->folder);
	g_free(writer);
}

static void take_batch(char *text, names_taker *take, void *data)
{
	const char *subject = "";
	for (char *line; (line = strsep(&text, "\n")) && text;) {
		const char *answer = strchrnul(line, '\t');
		g_autofree char *question = g_strndup(line, (size_t)(answer - line));
		if (g_str_has_prefix(line, SUBJECT_LINE))
			subject = line + strlen(SUBJECT_LINE);
		else
			take(data, subject, question, answer);
	}
}

/* Appends a line with its end. Returns false if the file has no further whole line. */
static bool read_line(gzFile file, GString *text)
{
	char part[READ_BYTES];
	while (text->len < LARGEST_BATCH && gzgets(file, part, sizeof part) && *part)
		if (g_string_append(text, part)->str[text->len - 1] == '\n')
			return true;
	return false;
}

bool names_file_read(const char *path, names_taker *take, void *data)
{
	gzFile file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? gzopen(path, "rbe") : NULL;
	g_autoptr(GString) batch = g_string_new(NULL);
	bool is_sound = file;
	for (size_t start = 0; is_sound && read_line(file, batch); start = batch->len) {
		if (!g_str_has_prefix(batch->str + start, CHECK_LINE))
			continue;
		is_sound = g_ascii_strtoull(batch->str + start + strlen(CHECK_LINE), NULL, 10) ==
		                   checksum_of(batch->str, start) &&
		           gztell(file) < LARGEST_TEXT;
		if (is_sound)
			take_batch(g_string_truncate(batch, start)->str, take, data);
		g_string_truncate(batch, 0);
	}
	if (!file)
		return false;
	int cause;
	gzerror(file, &cause);
	/* A stream that merely stops is that of a writer which has not finished. */
	is_sound &= cause == Z_BUF_ERROR || (cause == Z_OK && !batch->len);
	gzclose(file);
	return is_sound;
}

static int by_text(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

GPtrArray *names_files_in(const char *folder)
{
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
	for (const char *name; entries && (name = g_dir_read_name(entries));)
		if (g_str_has_suffix(name, NAMES_SUFFIX))
			g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
	g_ptr_array_sort(paths, by_text);
	return paths;
}
