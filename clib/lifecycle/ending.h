/* The last records of a process: at its exit, at a fatal signal, or before an exec. */
#ifndef GCLIFE_ENDING_H
#define GCLIFE_ENDING_H

#include "base/lock.h"

/* Whether this thread has begun on them. */
bool ending_is_under_way_here(void);
/* In a child. */
void ending_forked(void);

void ending_by_exit(void);
/* From the handler of a fatal signal. Hold no lock. */
void ending_by_signal(bool dumps_core);

struct exec {
	bool has_ended; /* the last records are written, and the records lock is held */
	bool has_collected;
	struct held records;
};

/* Around an exec. It may fail, and the recording then goes on. A hopeless one gets no collection.
 */
struct exec ending_by_exec(bool (*is_promising)(const char *file), const char *file);
void ending_withdraw(const struct exec *exec);

#endif
