/*
 * Follows the stretches of time in which the program has turned collection off, and writes those in
 * which the heap grew.
 *
 * The hooks report the calls that turn it off and on. A program may also set libgc's variable
 * itself, or get it set from the environment, so the slow path of births looks at the state too.
 */
#ifndef GCLIFE_DISABLED_H
#define GCLIFE_DISABLED_H

#include "base/runtime.h"

/* The hooks call these after GC_disable() or GC_enable(), and after the setter, respectively. */
void disabled_note_call(void);
void disabled_note_automatic(bool is_now_disabled);
/* Call this as a collection starts, under libgc's lock. It ends the stretch. */
void disabled_note_collection(void);

/* These two need the records lock. */

void disabled_poll(void);
/* Writes the figures so far of a stretch that has not ended. */
void disabled_write(void);

#endif
