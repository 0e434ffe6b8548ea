/* The objects that gclife's runtime tracks in the process, if it has the runtime. */
#ifndef GCLIFE_TRACKED_H
#define GCLIFE_TRACKED_H

#include "heap.h"

/* Returns the runtime's view, or zeros if there is none. */
struct runtime_view tracked_read_view(const struct image *image, const GArray *modules);
/* Finds the runtime's view of its ledger. The runtime has one once it has found libgc. */
void tracked_find_view(struct heap *heap);
/* Whether the stopped process is in the middle of changing its ledger. */
bool tracked_is_changing(const struct heap *heap);
/* Fills in heap->tracked, and orders the copies that it refers to. */
void tracked_order_copies(struct heap *heap);

/*
 * An object has an id if it is in the ledger, and there its detail is 0 unless the runtime keeps
 * those. In a thread's log it has only a detail.
 */
typedef void tracked_visitor(struct place place, uint64_t id, detail_t detail, void *data);
/* Visits the live ones: first those in the ledger by rising id, then the others with the id 0. */
void tracked_visit(const struct heap *heap, tracked_visitor *visit, void *data);

#endif
