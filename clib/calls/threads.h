/* Threads' spawns and exits, for the tracers. */
#ifndef GCLIFE_THREADS_H
#define GCLIFE_THREADS_H

#include "tracee.h"

/* In the thread, which must be busy. */
void threads_exit(const struct tracee *thread);

#endif
