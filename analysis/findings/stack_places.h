/* Says where a group of threads or fibers was started, and where it waits. */
#ifndef GCLIFE_STACK_PLACES_H
#define GCLIFE_STACK_PLACES_H

#include "finder.h"
#include "model/overheads.h"

/* The texts come from model_text(). Each is null if it is not known. */
struct stack_places {
	const char *start;
	bool is_routine;     /* `start` is the function that they run, and not a line */
	const char *wait;    /* the innermost line of the user's, or else of a library */
	const char *awaited; /* the library's function that this line has called */
};

struct stack_places stack_places_of(struct finder *finder, const struct process *process,
                                    const struct stack_group *group);

#endif
