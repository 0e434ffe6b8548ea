/* The settings of libgc that gclife tune deals with, and how they are spelt. */
#ifndef GCLIFE_TUNE_SETTINGS_H
#define GCLIFE_TUNE_SETTINGS_H

#include <jansson.h>
#include <stdint.h>

#define TUNE_INITIAL_HEAP "GC_INITIAL_HEAP_SIZE"
#define TUNE_DIVISOR "GC_FREE_SPACE_DIVISOR"
#define TUNE_MAXIMUM_HEAP "GC_MAXIMUM_HEAP_SIZE"

/* A setting that is not given is 0. */
struct gc_settings {
	uint64_t initial_heap, divisor, maximum_heap;
};

/* Returns a line such as `GC_INITIAL_HEAP_SIZE=32M GC_FREE_SPACE_DIVISOR=2`. The caller frees it.
 */
char *tune_environment(struct gc_settings settings);
/* Returns an object with the same names and values. */
json_t *tune_settings_json(struct gc_settings settings);
/* Returns the next round size above this one. In MiB, the sizes go 1, 2, 3, 4, 6, 8, 12 and so on.
 */
uint64_t tune_next_size(uint64_t size);

#endif
