/* Records the objects that an allocation has made. This is the slow path of the hooks. */
#ifndef GCLIFE_BIRTH_H
#define GCLIFE_BIRTH_H

#include "request.h"

/* Call this between request_enter() and request_leave(), once libgc has returned the object. */
void birth_record(const struct request *request, void *object, size_t size);
/*
 * Records each object in a list from GC_malloc_many(). They all count as born now, because no hook
 * sees the program take them from the list.
 */
void birth_record_batch(const struct request *request, void *batch, size_t size);
/* Records an object that the program gets as a batch of one; see libgc/batches.h. */
void birth_record_from_batch(const struct request *request, void *object, size_t size);
/* The same, for an object that the caller has already chosen as a sample. */
void birth_record_sample(const struct request *request, void *object, size_t size);

#endif
