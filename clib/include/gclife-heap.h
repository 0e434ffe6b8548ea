/* Lets a program ask for a snapshot of its heap. See gclife-why(1). */
#ifndef GCLIFE_HEAP_H
#define GCLIFE_HEAP_H

#include "gclife-import.h"

#ifdef __cplusplus
extern "C" {
#endif

extern int gclife_write_snapshot(void) GCLIFE_IMPORT;

/*
 * Collects as GC_gcollect() does, writes a snapshot to the trace, and returns 1. It does nothing
 * and returns 0 if the program is not being recorded, or if this thread cannot safely collect now.
 */
static __inline__ __attribute__((__unused__)) int gclife_snapshot(void)
{
	return GCLIFE_HAS(gclife_write_snapshot) ? gclife_write_snapshot() : 0;
}

#ifdef __cplusplus
}
#endif

#endif
