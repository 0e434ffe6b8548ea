#include "record_log.h"

#include "reader/stored.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

enum { CHUNK_BYTES = 64 * 1024 };

struct record_log {
	GMutex lock;
	int file;           /* -1 until the first chunk is full */
	bool cannot_write;  /* the file has failed, so all further records stay in memory */
	GArray *chunk_ends; /* a uint64_t for each chunk in the file. No record spans two chunks */
	GByteArray *newest;
};

struct record_log *record_log_new(void)
{
	struct record_log *log = g_atomic_rc_box_new0(struct record_log);
	g_mutex_init(&log->lock);
	log->file = -1;
	log->chunk_ends = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	log->newest = g_byte_array_new();
	return log;
}

struct record_log *record_log_ref(struct record_log *log)
{
	return g_atomic_rc_box_acquire(log);
}

static void clear(void *data)
{
	struct record_log *log = data;
	if (log->file >= 0)
		close(log->file);
	g_array_unref(log->chunk_ends);
	g_byte_array_unref(log->newest);
	g_mutex_clear(&log->lock);
}

void record_log_unref(struct record_log *log)
{
	g_atomic_rc_box_release_full(log, clear);
}

static uint64_t bytes_in_file(const struct record_log *log)
{
	const GArray *ends = log->chunk_ends;
	return ends->len ? g_array_index(ends, uint64_t, ends->len - 1) : 0;
}

static int open_unlinked(void)
{
	g_autofree char *path = g_build_filename(g_get_tmp_dir(), "gclife-names-XXXXXX", NULL);
	const int file = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
	if (file >= 0)
		g_unlink(path);
	return file;
}

static void write_chunk(struct record_log *log)
{
	const uint64_t start = bytes_in_file(log), end = start + log->newest->len;
	if (log->file < 0)
		log->file = open_unlinked();
	log->cannot_write = pwrite(log->file, log->newest->data, log->newest->len, (off_t)start) !=
	                    (ssize_t)log->newest->len;
	if (log->cannot_write)
		return;
	g_array_append_val(log->chunk_ends, end);
	g_byte_array_set_size(log->newest, 0);
}

void record_log_add(struct record_log *log, const struct record *record)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&log->lock);
	stored_put_record(log->newest, record);
	if (log->newest->len >= CHUNK_BYTES && !log->cannot_write)
		write_chunk(log);
}

/* Copies the bytes from `from` to the end of their chunk. It copies none if the file fails. */
static void copy_chunk(struct record_log *log, uint64_t from, GByteArray *copy)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&log->lock);
	const uint64_t in_file = bytes_in_file(log);
	g_byte_array_set_size(copy, 0);
	if (from >= in_file) {
		if (from - in_file < log->newest->len)
			g_byte_array_append(copy, log->newest->data + (from - in_file),
			                    log->newest->len - (unsigned)(from - in_file));
		return;
	}
	const uint64_t *end = &g_array_index(log->chunk_ends, uint64_t, 0);
	while (*end <= from)
		end++;
	g_byte_array_set_size(copy, (unsigned)(*end - from));
	if (pread(log->file, copy->data, copy->len, (off_t)from) != (ssize_t)copy->len)
		g_byte_array_set_size(copy, 0);
}

uint64_t record_log_read(struct record_log *log, uint64_t from, record_visitor *visit, void *data)
{
	g_autoptr(GByteArray) chunk = g_byte_array_new();
	g_autoptr(GArray) words = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	for (copy_chunk(log, from, chunk); chunk->len; copy_chunk(log, from += chunk->len, chunk)) {
		struct stored entry;
		struct record record;
		for (const uint8_t *at = chunk->data;
		     stored_get(&at, chunk->data + chunk->len, &entry);)
			if (stored_as_record(&entry, words, &record))
				visit(&record, data);
	}
	return from;
}
