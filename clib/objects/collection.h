/* libgc's one collection hook, shared with the program: the timing of pauses and the mark check. */
#ifndef GCLIFE_COLLECTION_H
#define GCLIFE_COLLECTION_H

#include "libgc/libgc.h"
#include "shared_hook.h"

/* What the higher layers want to hear of. Each function is called under libgc's lock. */
struct collection_listener {
	void (*before_event)(void);
	void (*after_event)(GC_EventType event);
	/* Before the dead leave the ledger. The records lock is held too. */
	void (*marks_are_final)(const struct collection *collection);
	void (*ended)(const struct collection *collection);
};

/* Call it once, before the hook is set. */
void collection_listen(const struct collection_listener *listener);

/* These need the control lock. Calling either twice is like calling it once. */
void collection_hook(void);
void collection_unhook(void);

struct shared_hook *collection_shared_hook(void);

/* Calls `collect`. The trace shows the collections that it runs as gclife's own. */
void collection_force(void (*collect)(void *data), void *data);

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
