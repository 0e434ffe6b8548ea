/* The life of the process: its children, exec, exit, and libraries that are unloaded. */
#ifndef GCLIFE_PROCESS_H
#define GCLIFE_PROCESS_H

#include "lock.h"

/* Before libgc registers its own handlers, so that a fork takes its lock first and ours second. */
void process_prepare(void);
/* Once, when the provider has been loaded. */
void process_follow(void);

/* False in the child of a vfork, and in one of _Fork or clone until it is adopted. */
bool process_is_own(void);
/* False in a child of _Fork or clone, which writes through its parent's connection. */
bool process_has_own_lttng(void);
/* In the child of a fork, under the records lock. */
void process_become_child(void);
/* Takes up a child that fork()'s handlers did not see. `unforked.intact` tells when. */
void process_adopt(void);

/* Whether this thread has begun on the last records. */
bool process_is_ending_here(void);
/* Writes them from the handler of a fatal signal. Hold no lock. */
void process_end_by_signal(bool dumps_core);

struct exec {
	bool has_ended; /* the last records are written, and the records lock is held */
	bool has_census;
	struct held records;
};

/* Around an exec. It may fail, and the recording then goes on. A hopeless one gets no census. */
struct exec process_before_exec(bool (*is_promising)(const char *file), const char *file);
void process_after_exec(const struct exec *exec);

#endif
