/* Tells apart the files that have no build id, by a hash of their bytes. The runtime shares this.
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
 * Reads the whole file through the buffer, which has room for so many words. The digest is part of
 * the trace format. DIGEST_NONE if the file cannot be read.
 */
uint64_t file_digest(int file, uint64_t *buffer, size_t words);

#endif
