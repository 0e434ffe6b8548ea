/*
 * The obvious way to trace objects, as a yardstick: an event at each birth, and another from an
 * ordered finalizer. Link a program with it and -Wl,--wrap=GC_malloc.
 */
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "naive_events.h"

#include <gc.h>

void *allocate(size_t size) __asm__("__real_GC_malloc");
void *allocate_traced(size_t size) __asm__("__wrap_GC_malloc");

static void report_death(void *object, __attribute__((unused)) void *unused)
{
	lttng_ust_tracepoint(naive, death, object);
}

void *allocate_traced(size_t size)
{
	void *object = allocate(size);
	lttng_ust_tracepoint(naive, birth, object, size);
	GC_register_finalizer(object, report_death, NULL, NULL, NULL);
	return object;
}
