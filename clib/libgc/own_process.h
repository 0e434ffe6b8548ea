/* The traced process, as a target for the code in common/inspect/. */
#ifndef GCLIFE_OWN_PROCESS_H
#define GCLIFE_OWN_PROCESS_H

#include "base/runtime.h"
#include "inspect/target.h"

/*
 * reserve() and intern() need the records lock. object_at() needs libgc's lock, unless the address
 * is that of an object which is in use.
 */
extern HIDDEN struct target own_process;

/* Call this after each collection. It needs no lock. */
static inline void own_process_objects_died(void)
{
	own_process.era++;
}

#endif
