/* Ends the recording of a process that goes on running, so that its trace is complete. */
#ifndef GCLIFE_DETACH_H
#define GCLIFE_DETACH_H

#include <sys/types.h>

/*
 * Asks the process for its last records, and waits until it has written them. A process that is
 * stopped, or has not allocated since the session began, does not answer, and the wait then ends
 * after two seconds. `own_pid` is the process's id in its own namespace.
 */
void detach(const char *session, pid_t own_pid);

#endif
