/*
 * Finds the site of an allocation by an interpreter, from the frames of the interpreted program.
 * inspect/languages/frames.h says what a language provides for this. If a process has several such
 * languages, only the first one that allocates gets lines.
 */
#ifndef GCLIFE_LINES_H
#define GCLIFE_LINES_H

#include "objects/site.h"

/* The reader of that language, or null. */
extern HIDDEN struct reader *_Atomic lines_reader;

/* The caller is not the interpreter, or the thread is running no interpreted code. */
#define LINES_NONE (STACK_NO_SITE - 1)

/*
 * The fast path, which takes no lock. Returns the number of the site, or STACK_NO_SITE if
 * lines_capture() is needed, or LINES_NONE. Call it only if lines_reader is set.
 */
uint32_t lines_known_site(const void *caller, const void *frame);
/*
 * Lets the language see an allocation that is not sampled, since it may follow calls by their
 * allocations. Returns false if the caller is not the interpreter, or if lines_capture() is needed.
 */
bool lines_pass_over(const void *caller, const void *frame);

/* Returns whether an allocation is the interpreter's. Call it with no lock held. */
bool lines_are_read(const struct origin *origin);

/*
 * Fills `capture` with places, and sets its label. Without --stacks it gets only the site's own
 * place. It stays empty where lines_known_site() gives LINES_NONE. Returns whether the caller is
 * the interpreter. Call it with no lock held.
 */
bool lines_capture(const struct origin *origin, bool is_estimate, struct stack_capture *capture);

#endif
