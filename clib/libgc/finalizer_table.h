/*
 * This process's table of finalizers, which no public function of libgc lists.
 *
 * The runtime finds the table by searching for the entry of a finalizer that was just registered.
 * The first finalizer of each order also shows how an entry records that order.
 */
#ifndef GCLIFE_FINALIZER_TABLE_H
#define GCLIFE_FINALIZER_TABLE_H

#include "libgc.h"

enum finalizer_order {
	ORDER_NORMAL,
	ORDER_IGNORE_SELF,
	ORDER_UNREACHABLE,
	ORDER_NONE, /* the only order whose finalizers run on a cycle of objects */
};

/* Call this after each registration of a finalizer, with no lock held. */
void finalizer_table_learn(void *object, enum finalizer_order order);

/* The remaining functions need libgc's lock. */

typedef void ordered_visitor(void *object, enum finalizer_order order, void *data);

/* Visits each object that has an ordered finalizer. Returns false if some may be missing. */
bool finalizer_table_visit(ordered_visitor *visit, void *data);
typedef void finalizable_visitor(const void *object, uintptr_t finalizer, bool is_queued,
                                 void *data);

/* Returns false until some finalizer has been registered. */
bool finalizer_table_is_known(void);
/* Visits each object in the table, and then each in the queue of those whose finalizers are due. */
void finalizer_table_visit_all(finalizable_visitor *visit, void *data);
/*
 * Changes each queued call of this finalizer so that it no longer keeps its object alive. The
 * finalizer still runs, but is passed an object of libgc's own.
 */
void finalizer_table_disarm(GC_finalization_proc finalizer);

#endif
