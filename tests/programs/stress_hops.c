/* The functions of stress_routes.h. -DFLAVOUR=NAME names this build's table and its functions. */
#include "stress_routes.h"

#include <alloca.h>
#include <gc.h>

#ifndef FLAVOUR
#define FLAVOUR plain
#endif

#define JOIN(first, second) first##_##second
#define EXPAND(first, second) JOIN(first, second)
#define QUOTE(name) #name
#define TEXT(name) QUOTE(name)
#define STOP(name) static __attribute__((noinline)) void EXPAND(name, FLAVOUR)(struct trip * trip)
#define NAMED(name)                                                                                \
	{                                                                                          \
		EXPAND(name, FLAVOUR), TEXT(EXPAND(name, FLAVOUR))                                 \
	}
#define USE(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")
#define GO_ON(pointer)                                                                             \
	USE(pointer);                                                                              \
	(*trip->next++)(trip);                                                                     \
	USE(pointer)

STOP(hop_small)
{
	GO_ON(trip);
}

STOP(hop_medium)
{
	char buffer[128];
	GO_ON(buffer);
}

STOP(hop_large)
{
	char buffer[26000];
	GO_ON(buffer);
}

STOP(hop_array)
{
	char buffer[trip->room];
	GO_ON(buffer);
}

STOP(hop_alloca)
{
	char *buffer = alloca(trip->room);
	GO_ON(buffer);
}

STOP(hop_aligned)
{
	_Alignas(256) char buffer[16];
	GO_ON(buffer);
}

/* These two are wrappers, so their objects belong to their callers. */
static __attribute__((noinline)) void *xmalloc(size_t size)
{
	void *object = GC_malloc_atomic(size);
	USE(object);
	return object;
}

static __attribute__((noinline)) void *padded_alloc(size_t size, size_t room)
{
	char buffer[room];
	void *object = xmalloc(size);
	USE(buffer);
	return object;
}

/* A report names a rebuilt site by its file and line alone, so each gets a file of its own name. */
#line 1 TEXT(EXPAND(site_direct, FLAVOUR))
STOP(site_direct)
{
	trip->object = GC_malloc_atomic(ROUTED_BYTES);
}

#line 1 TEXT(EXPAND(site_wrapped, FLAVOUR))
STOP(site_wrapped)
{
	trip->object = xmalloc(ROUTED_BYTES);
}

#line 1 TEXT(EXPAND(site_padded, FLAVOUR))
STOP(site_padded)
{
	trip->object = padded_alloc(ROUTED_BYTES, trip->room);
}

const struct flavour FLAVOUR = {{NAMED(hop_small), NAMED(hop_medium), NAMED(hop_large),
                                 NAMED(hop_array), NAMED(hop_alloca), NAMED(hop_aligned)},
                                {NAMED(site_direct), NAMED(site_wrapped), NAMED(site_padded)}};
