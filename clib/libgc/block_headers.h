/* libgc's private header of each block, and the index that leads to it. Needs libgc's lock. */
#ifndef GCLIFE_BLOCK_HEADERS_H
#define GCLIFE_BLOCK_HEADERS_H

#include "libgc.h"

/* The fields up to `size` are the same in every build. Where the marks lie must be proved. */
struct block_header {
	const void *links[2];
	uintptr_t block;
	uint8_t kind, flags;
	size_t size;
	uint64_t others[3];
	volatile char marks[];
};

/*
 * The header of the block in which an object starts. It is null if the index has not been proved in
 * this process. The first call needs an object that is in use, to make that proof.
 */
const struct block_header *block_header_of(const void *object);
/* Whether only an address in this large object's first block keeps it alive. False if not known. */
bool block_header_ignores_off_page(const void *object);

#endif
