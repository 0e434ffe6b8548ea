/* Prints what libgc gives for each small size, and how far from the object before. */
#define GC_THREADS
#include <gc.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
	GC_set_all_interior_pointers(argc < 2 || strcmp(argv[1], "exact") != 0);
	GC_INIT();
	GC_disable();
	for (size_t size = 0; size <= 520; size++) {
		unsigned long places = 0, sizes = 0, dirty = 0;
		for (int i = 0; i < 600; i++) {
			char *object = i % 2 ? GC_MALLOC_ATOMIC(size) : GC_MALLOC(size);
			for (size_t at = 0; i % 2 == 0 && at < size; at++)
				dirty += object[at] != 0;
			places = places * 31 + (unsigned long)object % 4096;
			sizes += GC_size(object);
		}
		printf("%zu %lu %lu %lu %zu\n", size, places, sizes, dirty, GC_get_total_bytes());
	}
}
