/*
 * Sampling by bytes. The gaps between sampled bytes are exponential, so an object of n bytes is
 * taken with probability 1 - exp(-n / interval), whatever was allocated before it.
 */
#ifndef GCLIFE_SAMPLER_H
#define GCLIFE_SAMPLER_H

#include "base/runtime.h"

/* How many more bytes this thread allocates before one is sampled. */
extern HIDDEN THREAD_LOCAL int64_t sampler_bytes_left;

/* An empty object counts as one byte, or it could never be taken. */
static inline int64_t sampler_weight(size_t size)
{
	return (int64_t)(size + !size);
}

/* The quick refusal. When it says false it has counted nothing, and sampler_takes() decides. */
static inline bool sampler_passes_over(size_t size)
{
	if ((uint64_t)sampler_bytes_left <= (uint64_t)sampler_weight(size))
		return false;
	sampler_bytes_left -= sampler_weight(size);
	return true;
}

bool sampler_takes(size_t size);
/* A child must not repeat its parent's choices. */
void sampler_forked(void);

#endif
