#include "source_file.h"

enum { BUCKETS = 1 << 12, BLOCK_BYTES = 1 << 20, PIECE = 1 << 14, LARGEST_FILE = 1 << 30 };

struct lines {
	struct lines *next;
	const char *path;
	size_t size, count;
	uint32_t ends[]; /* the offset of each newline */
};

struct source_files {
	struct lines *buckets[BUCKETS];
	char *rest; /* the unused part of the latest block of memory */
	size_t room;
};

static char piece[PIECE];

size_t source_file_size(const struct reader *reader, const char *path)
{
	const struct target *target = reader->target;
	return target->read_file ? target->read_file(target, path, 0, NULL, 0) : TARGET_NO_FILE;
}

/* Counts the newlines in `piece`, which starts at `offset`. The first `room` are also listed. */
static size_t list_newlines(size_t length, size_t offset, uint32_t *ends, size_t room)
{
	size_t count = 0;
	for (const char *at = piece; (at = memchr(at, '\n', length - (size_t)(at - piece))); at++)
		if (count++ < room)
			ends[count - 1] = (uint32_t)(offset + (size_t)(at - piece));
	return count;
}

/* The same for a whole file. Returns TARGET_NO_FILE if the file no longer has that size. */
static size_t scan_file(const struct target *target, const char *path, size_t size, uint32_t *ends,
                        size_t room)
{
	size_t count = 0;
	for (size_t offset = 0; offset < size; offset += PIECE) {
		const size_t length = size - offset < PIECE ? size - offset : PIECE;
		if (target->read_file(target, path, offset, piece, length) != size)
			return TARGET_NO_FILE;
		count += count < room ? list_newlines(length, offset, ends + count, room - count)
		                      : list_newlines(length, offset, NULL, 0);
	}
	return count;
}

static struct lines *reserve_lines(const struct reader *reader, size_t count)
{
	struct source_files *files = reader->files;
	const size_t size = sizeof(struct lines) + (count + count % 2) * sizeof(uint32_t);
	if (size > files->room) {
		files->room = size > BLOCK_BYTES ? size : BLOCK_BYTES;
		if (!(files->rest = reader->target->reserve(reader->target, files->room))) {
			files->room = 0;
			return NULL;
		}
	}
	files->room -= size;
	files->rest += size;
	return (void *)(files->rest - size);
}

static const struct lines *lines_of(struct reader *reader, const char *path, size_t size)
{
	const struct target *target = reader->target;
	if (!reader->files && !(reader->files = target->reserve(target, sizeof *reader->files)))
		return NULL;
	struct lines **bucket =
	        &reader->files->buckets[((uintptr_t)path * 0x9e3779b97f4a7c15 >> 32) % BUCKETS];
	for (const struct lines *known = *bucket; known; known = known->next)
		if (known->path == path && known->size == size)
			return known;
	const size_t count = scan_file(target, path, size, NULL, 0);
	struct lines *lines = count == TARGET_NO_FILE ? NULL : reserve_lines(reader, count);
	if (!lines)
		return NULL;
	*lines = (struct lines){*bucket, path, size, count};
	return scan_file(target, path, size, lines->ends, count) == count ? *bucket = lines : NULL;
}

uint32_t source_file_line(struct reader *reader, const char *path, size_t size, size_t offset)
{
	const struct lines *lines =
	        reader->target->read_file && size <= LARGEST_FILE && offset < size
	                ? lines_of(reader, path, size)
	                : NULL;
	if (!lines)
		return 0;
	size_t low = 0;
	for (size_t high = lines->count; low < high;) {
		const size_t middle = (low + high) / 2;
		if (lines->ends[middle] < offset)
			low = middle + 1;
		else
			high = middle;
	}
	return (uint32_t)low + 1;
}

uint32_t source_text_line(const struct reader *reader, uintptr_t text, size_t offset)
{
	size_t count = 0;
	for (size_t done = 0; done < offset; done += PIECE) {
		const size_t length = offset - done < PIECE ? offset - done : PIECE;
		if (!reader->target->read(reader->target, text + done, piece, length))
			return 0;
		count += list_newlines(length, done, NULL, 0);
	}
	return (uint32_t)count + 1;
}

const char *source_label(const struct reader *reader, const char *what,
                         const struct source_place *place)
{
	char digits[sizeof ":4294967295"] = "", *line = digits + sizeof digits - 1;
	for (uint32_t rest = place->file ? place->line : 0; rest; rest /= 10)
		*--line = (char)('0' + rest % 10);
	if (*line)
		*--line = ':';
	return READER_JOIN(reader, "[", what, place->function ? " " : NULL, place->function,
	                   place->file ? " at " : NULL, place->file, line, "]");
}
