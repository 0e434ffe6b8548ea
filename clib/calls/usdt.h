/* The tracer that fires USDT probes, for bpftrace, perf and gdb. */
#ifndef GCLIFE_USDT_H
#define GCLIFE_USDT_H

#include "function.h"

extern HIDDEN const struct gclife_tracer usdt_tracer;

/* A tool that attaches to a probe increments that probe's semaphore. */
extern HIDDEN volatile unsigned short gclife_call_entry_semaphore, gclife_call_exit_semaphore;

static inline bool usdt_takes_calls(void)
{
	return gclife_call_entry_semaphore | gclife_call_exit_semaphore;
}

#endif
