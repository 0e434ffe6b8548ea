#include "zoo.h"

#include <gc.h>

void *nit_alloc(size_t size)
{
	return GC_MALLOC(size);
}

void gc_register_finalizer(void *object)
{
	GC_register_finalizer_no_order(object, gc_finalize, NULL, NULL, NULL);
}
