/* What /proc says of a process. */
#ifndef GCLIFE_PROC_H
#define GCLIFE_PROC_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* A file of the process's folder, or null. `length` may be null. */
char *proc_read(pid_t pid, const char *name, size_t *length);
/* The inode of our own namespace of pids, or 0. */
uint64_t proc_own_pid_space(void);
/* Whether a signal or a debugger has stopped the process. */
bool proc_is_stopped(pid_t pid);
/* Whether /proc/PID/NAME is known to lead to another file than /proc/self/NAME, or to none. */
bool proc_differs(pid_t pid, const char *name);
/* Lets this process open as many files as it may. A trace has one per host, CPU and channel. */
void proc_raise_file_limit(void);

#endif
