/* Chooses the snapshot of a process that best answers the user's question. */
#ifndef GCLIFE_CHOICE_H
#define GCLIFE_CHOICE_H

#include "snapshots.h"
#include "why.h"

struct chosen {
	const struct process *process;
	const struct snapshot *snapshot; /* null if the process has none that fits */
	unsigned ordinal;                /* among its process's, from 1 */
	bool is_peak;                    /* no other snapshot of the process has more bytes */
	const struct snapshot *exit;     /* may be null */
	uint64_t bytes_at_exit;          /* of what was asked about */
};

/* `name` is a type or a site, from model_text(). Null means all objects. */
struct chosen choice_make(const struct process *process, const struct why_choice *choice,
                          const char *name, struct symbols *symbols);

#endif
