/* libgc's one collection hook, shared with the program: the timing of pauses and the mark check. */
#ifndef GCLIFE_COLLECTION_H
#define GCLIFE_COLLECTION_H

#include "libgc/libgc.h"

/* These need the control lock. Calling either twice is like calling it once. */
void collection_hook(void);
void collection_unhook(void);

/* The program's own hook, as it sets and reads it. Hold no lock. */
void collection_set_program_hook(GC_on_collection_event_proc hook);
GC_on_collection_event_proc collection_program_hook(void);

/* Whether a collection went by unseen, because our hook was replaced behind our back. */
bool collection_missed_any(void);

/*
 * From here on, neither the program nor the mark check hears of collections; null ends that.
 * `marked` is called when the marks show what is reachable, under libgc's lock. Hold no lock.
 */
void collection_hide(void (*marked)(void));
bool collection_is_hidden(void);
struct collection collection_last_hidden(void);

#endif
