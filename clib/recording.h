/* Follows the sessions: starts tracking objects when one wants them, and stops when none does. */
#ifndef GCLIFE_RECORDING_H
#define GCLIFE_RECORDING_H

#include "output.h"

/* Which way the commonest allocators take. */
enum pace {
	PACE_CAREFUL, /* the general way, which is right in every state */
	PACE_IDLE,    /* no session */
	PACE_PACKED,  /* every object, and nothing to do but log it */
	PACE_STACKS,  /* the same, with its stack */
	PACE_SAMPLED,
};

/* What else has records pending. Each is called under the records lock. */
struct companion {
	void (*flush)(void);  /* ten times a second */
	void (*finish)(void); /* before each end, and so perhaps in a signal handler */
	void (*forked)(void); /* in the child */
};

/* A page that the kernel clears in any child with memory of its own, however that was made. */
struct unforked {
	_Alignas(PROCESSOR_PAGE) _Atomic enum pace pace;
	_Atomic bool intact;
};

struct recording {
	_Atomic unsigned kinds; /* 0 while no object is tracked */
	bool late;              /* some objects were born before it began */
	bool forked;
	bool has_libgc;     /* and one that is new enough */
	unsigned old_libgc; /* the version of one that is not, or 0 */
	const struct companion *_Atomic companion;
	struct switches switches;
};

extern HIDDEN struct recording recording;
extern HIDDEN struct unforked unforked;

/* Only at PACE_IDLE. */
static inline bool recording_unwanted(void)
{
	const struct switches *on = &recording.switches;
	return !(*on->packed | *on->instance | *on->nit_instance);
}

/* Catches up with the sessions, and says whether objects are tracked. Hold no lock. */
bool recording_update(void);
/* For events that are not of objects: whether a session takes them. Needs the records lock. */
bool recording_open_output(void);
/* Keeps the collection hook in place from now on, with or without a session. Hold no lock. */
void recording_watch_collections(void);
/* From the ticker. Says whether a recording is under way. */
bool recording_flush(void);
/* Counts objects that could not be recorded. Safe anywhere. */
void recording_lose(uint64_t count);
bool recording_has_lost(void);
/* Writes the last records of the process. Hold no lock. */
void recording_finish(uint32_t flags);
/* Writes an end that need not be the last, or withdraws one. Needs the records lock. */
void recording_mark_end(uint32_t flags);
/* Writes nothing more, ever, so the trace shows a process without an end. */
void recording_give_up(void);
/* In the child of a fork, under the records lock. */
void recording_forked(void);

#endif
