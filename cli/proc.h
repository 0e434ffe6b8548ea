/* What /proc says of a process. */
#ifndef GCLIFE_PROC_H
#define GCLIFE_PROC_H

#include <stdint.h>
#include <sys/types.h>

/* A file of the process's folder, or null. `length` may be null. */
char *proc_read(pid_t pid, const char *name, size_t *length);
/* The inode of our own namespace of pids, or 0. */
uint64_t proc_own_pid_space(void);

#endif
