/* Writes the last records of a process: at its exit, at a fatal signal, or before an exec. */
#ifndef GCLIFE_ENDING_H
#define GCLIFE_ENDING_H

#include "base/lock.h"

/* Returns true while this thread ends the recording for an exit, or collects before an exec. */
bool ending_is_under_way_here(void);
/* Call this in the child of a fork. */
void ending_forked(void);

void ending_by_exit(void);
/* Call this from the handler of a fatal signal, with no lock held. */
void ending_by_signal(bool dumps_core);

struct exec {
	bool has_ended; /* the last records are written, and the records lock is held */
	bool has_collected;
	struct held records;
};

/*
 * Call ending_by_exec() before an exec, and ending_withdraw() if the exec fails, so that the
 * recording goes on. The last collection runs only if `is_promising` says that the exec of `file`
 * is likely to succeed.
 */
struct exec ending_by_exec(bool (*is_promising)(const char *file), const char *file);
void ending_withdraw(const struct exec *exec);

#endif
