/* Which snapshot of a process answers a question. */
#ifndef GCLIFE_CHOICE_H
#define GCLIFE_CHOICE_H

#include "snapshots.h"
#include "why.h"

struct chosen {
	const struct process *process;
	const struct snapshot *snapshot; /* null if the process has no such one */
	unsigned ordinal;                /* among its process's, from 1 */
	bool is_peak;                    /* none of them has more bytes */
	const struct snapshot *exit;     /* may be null */
	uint64_t bytes_at_exit;          /* of what was asked about */
};

/* `name` is the model's text for a type or a site; null is all. */
struct chosen choice_make(const struct process *process, const struct why_choice *choice,
                          const char *name, struct symbols *symbols);

#endif
