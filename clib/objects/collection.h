/*
 * Observes libgc's collections. libgc has a single callback for collection events, which gclife
 * shares with the program. gclife uses it to time the pauses and to run the mark check, which
 * reports each unmarked object in the ledger as dead.
 */
#ifndef GCLIFE_COLLECTION_H
#define GCLIFE_COLLECTION_H

#include "base/collection_figures.h"
#include "libgc/libgc.h"
#include "shared_hook.h"

/* Callbacks for the higher layers. Each is called under libgc's lock. */
struct collection_listener {
	void (*before_event)(void);
	void (*after_event)(GC_EventType event);
	/* Called before dead objects leave the ledger, with the records lock held too. */
	void (*marks_are_final)(const struct collection *collection);
	void (*ended)(const struct collection *collection);
};

/* Sets the listener. Call this once, before collection_hook(). */
void collection_listen(const struct collection_listener *given);

/* Install and remove the callback. Both need the control lock, and may be called repeatedly. */
void collection_hook(void);
void collection_unhook(void);

/* Runs the listener's `before_event` for another callback of libgc's that takes a lock. */
void collection_before_callback(void);

struct shared_hook *collection_shared_hook(void);

/* Calls `collect`, and flags the collections that it runs as forced by gclife. */
void collection_force(void (*collect)(void *data), void *data);

/* Returns true if a collection may have gone unseen because gclife's callback was replaced. */
bool collection_missed_any(void);

/*
 * Hides the following collections from the program's callback and from the mark check, until this
 * is called with null. In a hidden collection, `marked` is called under libgc's lock once the marks
 * show what is reachable. The caller must hold no lock.
 */
void collection_hide(void (*marked)(void));
bool collection_is_hidden(void);
/* Returns the measurements of the latest hidden collection. */
struct collection collection_last_hidden(void);

#endif
