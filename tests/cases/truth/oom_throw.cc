/*
 * The handler for a lack of memory throws, and the program goes on: 100,000 are born, and nearly all die.
 */
#include <gc.h>
#include <cstdio>
#include <new>

static void *refuse(size_t) { throw std::bad_alloc(); }
void *volatile sink;

int main()
{
	GC_INIT();
	GC_set_warn_proc(GC_ignore_warn_proc);
	GC_set_max_heap_size(64 << 20);
	GC_set_oom_fn(refuse);
	try {
		sink = GC_MALLOC(1 << 30);
	} catch (const std::bad_alloc &) {
		puts("caught");
	}
	for (int i = 0; i < 100000; i++)
		sink = GC_MALLOC(32);
	sink = nullptr;
	return 0;
}
