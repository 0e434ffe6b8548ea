/*
 * The thread that gives a recording its names while the program runs, so that a trace can be read
 * without the program's files even if its recorder is killed. It answers the needs of the ring's
 * records as they come. Other records reach only the trace's files, so it has those read now and
 * then (see trace_pass.h). It also keeps hold of the files that the processes load.
 */
#ifndef GCLIFE_NAMER_H
#define GCLIFE_NAMER_H

#include "format/record.h"

#include <sys/types.h>

struct namer_settings {
	const char *trace; /* the user's folder */
	uint64_t most;     /* bytes for the names */
	pid_t target;      /* the process that is attached to, or 0 */
	bool has_ring;     /* the records of our own user's processes come through namer_take() */
	bool is_flight;    /* the trace has no events until the end */
	const char *work_folder; /* where a flight recorder keeps the names until then */
};

/* A process has one namer at most. Without one, the other functions do nothing. */
void namer_start(const struct namer_settings *settings);
/* Only one thread may call these two. `pid` is in our namespace, or is 0 if it is unknown. */
void namer_take(uint64_t process, pid_t pid, const struct record *record);
void namer_end_process(uint64_t process);
/* Writes the remaining names. LTTng must have finished the trace. */
void namer_finish(void);

#endif
