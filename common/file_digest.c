#include "file_digest.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static uint64_t mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15;
	return hash ^ hash >> 32;
}

/* Returns the number of bytes read, which is less than `size` only at the file's end, or -1. */
static ssize_t read_fully(int file, char *bytes, size_t size, uint64_t offset)
{
	size_t done = 0;
	for (ssize_t got = 1; got && done < size; done += (size_t)got) {
		got = TEMP_FAILURE_RETRY(
		        pread(file, bytes + done, size - done, (off_t)(offset + done)));
		if (got < 0)
			return -1;
	}
	return (ssize_t)done;
}

uint64_t file_digest(int file, uint64_t *buffer, size_t words)
{
	uint64_t hash = 0, length = 0;
	for (size_t size = words * sizeof *buffer; size == words * sizeof *buffer; length += size) {
		const ssize_t got = read_fully(file, (char *)buffer, size, length);
		if (got < 0)
			return DIGEST_NONE;
		size = (size_t)got;
		memset((char *)buffer + size, 0, -size % sizeof *buffer);
		for (size_t i = 0; i * sizeof *buffer < size; i++)
			hash = mix(hash, buffer[i]);
	}
	return mix(hash, length) | 2;
}
