/*
 * A sample of a process's resident memory, divided into parts that add up to the whole. The
 * recorder takes the samples from outside the process, and writes each as a `memory` event.
 */
#ifndef GCLIFE_MEMORY_SAMPLE_H
#define GCLIFE_MEMORY_SAMPLE_H

#include "record.h"

enum memory_part {
	MEMORY_HEAP,   /* libgc's blocks, whether they are in use or free */
	MEMORY_MALLOC, /* malloc's arenas, and the chunks that it has mapped one by one */
	MEMORY_STACKS, /* of threads and fibers */
	MEMORY_STATIC, /* the pages of variables that the process has written to */
	MEMORY_FILES,  /* code, other mapped files and shared memory */
	MEMORY_GCLIFE, /* the runtime, its tables and its buffers, and LTTng */
	MEMORY_OTHER,  /* all the rest, such as libgc's block headers and the program's own mmap */
	MEMORY_PARTS
};

/* Returns the part's key in JSON and in metrics. */
static inline const char *memory_part_name(enum memory_part part)
{
	static const char *const names[MEMORY_PARTS] = {"heap",  "malloc", "stacks", "static",
	                                                "files", "gclife", "other"};
	return names[part];
}

enum memory_flag {
	/* The process was about to end. No later peak is missing. */
	MEMORY_IS_LAST = 1 << 0,
	/* Only the kernel's totals were read, so all but the files are in MEMORY_OTHER. */
	MEMORY_UNDIVIDED = 1 << 1,
	/* libgc's blocks were not found, and are in MEMORY_OTHER. */
	MEMORY_HEAP_UNKNOWN = 1 << 2,
	/* The process has a malloc whose memory cannot be told apart, and is in MEMORY_OTHER. */
	MEMORY_MALLOC_UNKNOWN = 1 << 3,
	/* A core file does not say what was resident, so its pages that hold data were counted. */
	MEMORY_FROM_CORE = 1 << 4,
};

struct memory_sample {
	uint64_t time; /* on CLOCK_MONOTONIC; in the reader's model, since 1970. In nanoseconds */
	uint64_t bytes[MEMORY_PARTS];
	/* The highest total since the previous sample. It is never below this sample's total. */
	uint64_t peak;
	/* The highest total before the recording began, if it began late and that was higher. */
	uint64_t earlier_peak;
	/*
	 * The bytes of the heap's blocks that have an object to which a stack or a variable leads.
	 * This is found only for an idle process with a large heap, and is otherwise 0.
	 */
	uint64_t reachable;
	uint32_t descriptors; /* how many files the process has open; 0 if that is unknown */
	uint32_t stack_count; /* how many stacks have resident pages */
	uint32_t flags;       /* enum memory_flag */
};

static inline uint64_t memory_sample_total(const struct memory_sample *sample)
{
	uint64_t sum = 0;
	for (enum memory_part part = 0; part < MEMORY_PARTS; part++)
		sum += sample->bytes[part];
	return sum;
}

static inline struct record memory_sample_record(const struct memory_sample *sample)
{
	const uint64_t *bytes = sample->bytes;
	return RECORD(memory, .time_ns = sample->time, .heap_bytes = bytes[MEMORY_HEAP],
	              .malloc_bytes = bytes[MEMORY_MALLOC], .stack_bytes = bytes[MEMORY_STACKS],
	              .static_bytes = bytes[MEMORY_STATIC], .file_bytes = bytes[MEMORY_FILES],
	              .gclife_bytes = bytes[MEMORY_GCLIFE], .other_bytes = bytes[MEMORY_OTHER],
	              .peak_bytes = sample->peak, .earlier_peak_bytes = sample->earlier_peak,
	              .descriptors = sample->descriptors, .stacks = sample->stack_count,
	              .reachable_bytes = sample->reachable, .flags = sample->flags);
}

/* The reverse. `fields` points to a struct memory_record, or to the reader's struct memory_event.
 */
#define MEMORY_SAMPLE_OF(fields)                                                                   \
	((struct memory_sample){(fields)->time_ns,                                                 \
	                        {(fields)->heap_bytes, (fields)->malloc_bytes,                     \
	                         (fields)->stack_bytes, (fields)->static_bytes,                    \
	                         (fields)->file_bytes, (fields)->gclife_bytes,                     \
	                         (fields)->other_bytes},                                           \
	                        (fields)->peak_bytes,                                              \
	                        (fields)->earlier_peak_bytes,                                      \
	                        (fields)->reachable_bytes,                                         \
	                        (uint32_t)(fields)->descriptors,                                   \
	                        (uint32_t)(fields)->stacks,                                        \
	                        (uint32_t)(fields)->flags})

#endif
