/*
 * Detects deaths by registering a finalizer on each object.
 *
 * An object can have only one finalizer. When the program registers its own, gclife removes its
 * finalizer from that object, and the mark check finds the object's death.
 *
 * gclife's finalizers keep dead objects for one more collection, and pass through the same queue as
 * the program's. Some features of libgc would expose that, whichever objects they are used on. When
 * the program first uses such a feature, gclife withdraws all its finalizers and the mark check
 * takes over.
 */
#ifndef GCLIFE_FINALIZER_H
#define GCLIFE_FINALIZER_H

#include "libgc/libgc.h"

/* Turn this detector on and off. Both need the control lock. */
void finalizer_start(void);
void finalizer_stop(void);

/* Keeps queued calls of gclife's finalizer from holding their objects alive. Needs libgc's lock. */
void finalizer_empty_queue(void);

/*
 * Of the remaining functions, those that only return a flag may be called under any lock. Callers
 * of the others must hold no lock.
 */

/* This stays true when the detector gives way, and finalizer_in_use() does not. */
bool finalizer_was_chosen(void);
bool finalizer_in_use(void);
/* Returns true while this thread is running queued finalizers. */
bool finalizer_is_running(void);
/* Registers gclife's finalizer on an object in the ledger, if this detector is in use. */
void finalizer_watch(void *object);
/* Removes gclife's finalizer from the object, if the object has it. */
void finalizer_unwatch(void *object);
/* Returns true if any disclaim procedure has been registered (see disclaim.h). */
bool finalizer_has_disclaimers(void);
/*
 * Prepares for the last collection. Runs the queued finalizers if they can only be gclife's, and
 * then keeps libgc from running any more. Returns WIRE_END_* flags for the trace.
 */
uint32_t finalizer_freeze(void);

/* The hooks call the following functions when the program uses libgc's finalization. */
/* Removes all of gclife's finalizers for good, which leaves every death to the mark check. */
void finalizer_withdraw(void);
/* Notes that a disclaim procedure is being registered, and withdraws gclife's finalizers. */
void finalizer_note_disclaimer(void);
/* Gets gclife's finalizer out of the way of one that the program is about to register. */
void finalizer_before_registration(void *object, bool ordered, GC_finalization_proc finalizer);
/* Like GC_invoke_finalizers(), but the returned count leaves out gclife's own finalizers. */
int finalizer_invoke_queue(void);

#endif
