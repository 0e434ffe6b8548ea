/* Reads the log that libgc writes with GC_PRINT_STATS. Several processes may share one log. */
#ifndef GCLIFE_GC_LOG_H
#define GCLIFE_GC_LOG_H

#include <stdbool.h>
#include <stdint.h>

/* The end of libgc's warning that a request has failed for good. */
#define GC_LOG_OUT_OF_MEMORY "MiB. Returning NULL!"

struct gc_log {
	uint64_t collections; /* of all the processes, without the one that GC_init() runs */
	uint64_t peak_heap;   /* of any one process; 0 if no libgc has written to the log */
	bool ran_out;         /* of memory */
};

/* A file that does not exist counts as empty. */
struct gc_log gc_log_read(const char *path);

#endif
