/*
 * Finds the problems and notes that concern single processes. audit.c finds those that concern the
 * whole trace.
 */
#ifndef GCLIFE_PROCESS_AUDIT_H
#define GCLIFE_PROCESS_AUDIT_H

#include "events.h"

/* The reasons that a process can give for one problem. Each is a flag, with the words for it. */
struct causes {
	uint32_t (*flags_of)(const struct process *process);
	struct {
		uint32_t flag;
		const char *clause;
	} all[4];
};

#define IN_HANDLER "a signal handler ran while gclife was at work"

/* A list of these ends with one whose `applies` is null. */
struct process_check {
	bool (*applies)(const struct process *process);
	bool is_problem;             /* otherwise the sentence is only a note */
	const char *sentence;        /* follows the names of the processes */
	const struct causes *causes; /* these complete the sentence; may be null */
};

/* Adds a problem for each process whose libgc is too old. */
void process_audit_libgc(struct model *model);
/* Runs all other checks. The processes that fail the same check share one sentence. */
void process_audit(struct model *model, const struct reader_extension *const *extensions);

#endif
