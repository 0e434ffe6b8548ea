/*
 * The finalizer callback as a death detector.
 *
 * An object has one finalizer. Where the program wants it, ours gives way, and the mark check
 * finds that object's death. Some of libgc's features would notice our finalizers on any object,
 * because these keep the dead for one more collection and pass through the program's queue. At the
 * first use of one, all ours are withdrawn and the mark check takes over.
 */
#ifndef GCLIFE_FINALIZER_H
#define GCLIFE_FINALIZER_H

#include "libgc/libgc.h"

/* These need the control lock. */
void finalizer_start(void);
void finalizer_stop(void);

/* Lets go of the objects whose finalizer, ours, waits to run. Needs libgc's lock. */
void finalizer_empty_queue(void);

/* For the rest, hold no lock. */

bool finalizer_in_use(void);
/* Whether this thread is running queued finalizers. */
bool finalizer_is_running(void);
/* Gives an object that is in the ledger our finalizer, if that is the detector in use. */
void finalizer_watch(void *object);
/* Takes our finalizer off an object, if it has it. */
void finalizer_unwatch(void *object);
/* Whether libgc calls the program as it reclaims objects of some kinds. */
bool finalizer_has_disclaimers(void);
/* For the last collection: runs what is ours alone, then keeps the rest from running. Gives
 * WIRE_END_*. */
uint32_t finalizer_freeze(void);

/* For the hooks on the program's own calls. */
void finalizer_withdraw(void);
void finalizer_note_disclaimer(void);
void finalizer_before_registration(void *object, bool ordered, GC_finalization_proc finalizer);
int finalizer_invoke_queue(void);

#endif
