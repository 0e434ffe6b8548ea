/*
 * libgc's table of finalizers, which no call lists. Where it lies, and how an entry says which
 * order it has, is learnt from the first finalizer that the program registers in each order.
 */
#ifndef GCLIFE_FINALIZER_TABLE_H
#define GCLIFE_FINALIZER_TABLE_H

#include "libgc.h"

enum finalizer_order {
	ORDER_NORMAL,
	ORDER_IGNORE_SELF,
	ORDER_UNREACHABLE,
	ORDER_NONE, /* the only one that runs on a cycle */
};

/* After each registration of a finalizer. Hold no lock. */
void finalizer_table_learn(void *object, enum finalizer_order order);

/* The rest need libgc's lock. */

/* Visits each object with an ordered finalizer. False if some may be missing. */
bool finalizer_table_visit(void (*visit)(void *object, enum finalizer_order order, void *data),
                           void *data);
/* Where this finalizer waits to run, it no longer holds its object, and gets another. */
void finalizer_table_disarm(GC_finalization_proc finalizer);

#endif
