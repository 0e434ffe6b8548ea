/* Ending the recording of a process that runs on, so that its trace is whole. */
#ifndef GCLIFE_DETACH_H
#define GCLIFE_DETACH_H

#include <sys/types.h>

/*
 * Asks for the last records, and waits until they are written. A process that is stopped, or has
 * not allocated since the session began, does not answer; that costs two seconds.
 */
void detach(const char *session, pid_t own_pid);

#endif
