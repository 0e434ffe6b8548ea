/*
 * Samples allocations by bytes. The gaps between sampled bytes are exponentially distributed, so an
 * object of n bytes is sampled with probability 1 - exp(-n / interval), whatever was allocated
 * before it.
 */
#ifndef GCLIFE_SAMPLER_H
#define GCLIFE_SAMPLER_H

#include "base/runtime.h"

/* How many more bytes this thread allocates before one is sampled, or 0 at first. */
extern HIDDEN THREAD_LOCAL int64_t sampler_bytes_left;

/* An empty object counts as one byte, because otherwise it could never be sampled. */
static inline int64_t sampler_weight(size_t size)
{
	return (int64_t)(size + !size);
}

/*
 * The fast path. Returns true if the allocation is not sampled. When it returns false it has
 * changed nothing, and the caller must ask sampler_takes().
 */
static inline bool sampler_passes_over(size_t size)
{
	if ((uint64_t)sampler_bytes_left <= (uint64_t)sampler_weight(size))
		return false;
	sampler_bytes_left -= sampler_weight(size);
	return true;
}

/* Returns the number of bytes from one sampled byte to the next, which is at least 1. */
int64_t sampler_draw_gap(void);
/* Counts an allocation, and returns true if it is sampled. */
bool sampler_takes(size_t size);
/* Reseeds the sampler in the child of a fork, which must not repeat its parent's choices. */
void sampler_forked(void);

#endif
