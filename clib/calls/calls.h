/*
 * Starts the tracing of calls, and keeps it in step with the life of the process. It starts only in
 * a program that has breakpoints or uses the public functions.
 */
#ifndef GCLIFE_CALLS_H
#define GCLIFE_CALLS_H

#include "base/collection_figures.h"
#include "base/runtime.h"

/* Sets the breakpoints that the environment asks for, once. Call it with no lock held. */
void calls_start(void);
bool calls_have_started(void);

/* The remaining functions do nothing before calls_start(). The next three need the records lock. */
void calls_flush(void);  /* called ten times a second */
void calls_finish(void); /* called before each end, perhaps in a signal handler */
void calls_forked(void);

/* Ends this thread's open calls and writes its figures. It takes the records lock. */
void calls_thread_ends(void);
/* Tells the tracers of a collection. It is called under libgc's lock, with the world running. */
void calls_collection_ended(const struct collection *collection);

#endif
