#include "zoo.h"

#include <gc.h>
#include <stdio.h>

void *volatile sink;
static long finalized;

/* allocate Float */
val *BOX_core__Float(double value)
{
	val *res = nit_alloc(sizeof(struct instance) + sizeof value);
	return res;
}

/* allocate Keeper */
val *NEW_zoo__Keeper(void)
{
	val *self = nit_alloc(sizeof(struct instance));
	sink = BOX_core__Float(1);
	gc_register_finalizer(self);
	return self;
}

void gc_finalize(void *object, void *data)
{
	finalized += object != data;
}

/* method zoo$Sys$fill= for (self: Sys, Int) */
__attribute__((noinline)) void zoo___core__Sys___fill_61d(void)
{
	for (int i = 0; i < 1000; i++)
		sink = NEW_zoo__Keeper();
	for (int i = 0; i < 800; i++)
		sink = make_cage(i >= 300);
	for (int i = 0; i < 70; i++)
		sink = (char *)nit_alloc(100);
}

int main(void)
{
	GC_INIT();
	zoo___core__Sys___fill_61d();
	GC_gcollect();
	puts(finalized > 980 ? "ok" : "finalizers did not run");
}
