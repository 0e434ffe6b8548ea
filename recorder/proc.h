/* Facts about processes, mostly from /proc. */
#ifndef GCLIFE_PROC_H
#define GCLIFE_PROC_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Returns the contents of /proc/PID/NAME, or null. `length` may be null. */
char *proc_read(pid_t pid, const char *name, size_t *length);

/* What /proc/PID/status says of a process or a thread. */
struct proc_status {
	bool has_ended;  /* it is gone, or is a zombie; if it is gone, the rest is zero */
	bool is_stopped; /* by a signal or a debugger */
	pid_t process;   /* the process that a thread belongs to */
	pid_t own_pid;   /* its id in its own pid namespace */
	pid_t tracer;
	uid_t user;
	char name[16];
};

struct proc_status proc_status(pid_t pid);

/* The kernel's counts of a process's resident bytes. All are 0 if it is gone, or is a zombie. */
struct proc_memory {
	uint64_t total, files; /* `files` includes shared memory */
	uint64_t high_water;   /* the highest total since its last exec */
};

struct proc_memory proc_memory(pid_t pid);
/* Returns how many files the process has open, or 0 if that is unknown. */
unsigned proc_descriptors(pid_t pid);
/* Returns the processor time that the calling thread has used, in nanoseconds. */
int64_t proc_own_thread_ns(void);
/* Returns a number from /proc/PID/stat, by its place in proc(5), which is 4 or more; or else -1. */
int64_t proc_stat_field(pid_t pid, unsigned number);
/* Returns how long ago the process began, or INT64_MAX if that is unknown. */
int64_t proc_age_ms(pid_t pid);
/* Returns the inode number of our pid namespace, or 0 if that is unknown. */
uint64_t proc_own_pid_space(void);
/* Whether /proc/PID/NAME is known to be missing, or to be another file than /proc/self/NAME. */
bool proc_differs(pid_t pid, const char *name);
/* Lets this process open as many files as it may. A trace has one per host, CPU and channel. */
void proc_raise_file_limit(void);

#endif
