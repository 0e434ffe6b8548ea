/*
 * Calls the functions that libgc has from 8.3 on: 1,000 are born at each of five sites, and 3,000
 * are freed. With -DLIBRARY it is a stand-in for them on an older libgc.
 */
#include <gc.h>
#include <gc/gc_inline.h>
#include <gc/gc_mark.h>
#include <string.h>

void GC_freezero(void *object, size_t size);
void *GC_valloc(size_t size);
void *GC_reallocf(void *old, size_t size);
void *GC_debug_generic_malloc(size_t size, int kind, GC_EXTRA_PARAMS);

#ifdef LIBRARY

void GC_freezero(void *object, size_t size)
{
	GC_free(memset(object, 0, size));
}

void *GC_valloc(size_t size)
{
	return GC_memalign(4096, size);
}

void *GC_reallocf(void *old, size_t size)
{
	void *object = GC_realloc(old, size);
	if (!object && size)
		GC_free(old);
	return object;
}

void *GC_debug_generic_malloc(size_t size, int kind, GC_EXTRA_PARAMS)
{
	return GC_debug_generic_or_special_malloc(size, kind, s, i);
}

#else

struct secret {
	char pad[40];
};

void *volatile sink;

int main(void)
{
	GC_INIT();
	GC_set_max_heap_size(64 << 20);
	GC_set_warn_proc(GC_ignore_warn_proc);
	for (int i = 0; i < 1000; i++) {
		GC_freezero(GC_MALLOC(sizeof(struct secret)), sizeof(struct secret));
		sink = GC_valloc(100);
		sink = GC_reallocf(NULL, 20);
		sink = GC_reallocf(sink, 2000);
		sink = GC_reallocf(sink, (size_t)1 << 62);
		sink = GC_debug_generic_malloc(300, GC_I_NORMAL, GC_EXTRAS);
	}
}

#endif
