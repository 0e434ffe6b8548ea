/*
 * A hash of a file's bytes, which identifies a file that has no build id. The runtime uses it too.
 */
#ifndef GCLIFE_FILE_DIGEST_H
#define GCLIFE_FILE_DIGEST_H

#include <stddef.h>
#include <stdint.h>

/* No file has either of these digests. */
enum {
	DIGEST_NONE,     /* the file was not read */
	DIGEST_REPLACED, /* the file had been removed or replaced since it was loaded */
};

/*
 * Reads the whole file through `buffer`, which holds `words` words. Returns DIGEST_NONE if the file
 * cannot be read. Traces store the digest, so the hash function must never change.
 */
uint64_t file_digest(int file, uint64_t *buffer, size_t words);

#endif
