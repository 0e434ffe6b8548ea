/* Bringing up the tracing of calls, which happens only in a program that has some use for it. */
#ifndef GCLIFE_CALLS_H
#define GCLIFE_CALLS_H

#include "base/runtime.h"

/* Hold no lock. */
void calls_start(void);
bool calls_have_started(void);

/* The rest do nothing until then. These need the records lock. */
void calls_flush(void);  /* ten times a second */
void calls_finish(void); /* before each end, and so perhaps in a signal handler */
void calls_forked(void);

void calls_thread_ends(void);
/* Under libgc's lock, with the world running. */
void calls_collection_ended(const struct collection *collection);

#endif
