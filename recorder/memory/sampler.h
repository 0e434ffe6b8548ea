/*
 * The thread that samples the resident memory of every process that has a slot in the ring. It is
 * apart from the ring's reader, because a sample of a large process takes too long to keep the
 * ring waiting. The reader fetches the samples, and writes them among the process's records.
 */
#ifndef GCLIFE_MEMORY_SAMPLER_H
#define GCLIFE_MEMORY_SAMPLER_H

#include "format/memory_sample.h"
#include "recorder/ring_file.h"

struct memory_sampler *memory_sampler_start(struct ring_file *file);
/* Ends the thread. The processes that are still running get a last sample. */
void memory_sampler_stop(struct memory_sampler *sampler);
void memory_sampler_free(struct memory_sampler *sampler);

/*
 * Removes the samples of the slot with this index, and returns them as a new array, or null if
 * there are none. With `is_final`, the array gets the latest reading too, and the slot is
 * forgotten.
 */
GArray *memory_sampler_fetch(struct memory_sampler *sampler, uint32_t index, bool is_final);

#endif
