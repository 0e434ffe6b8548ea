#include "releases.h"

/* As GC_get_version() gives them. Every snapshot of libgc's development after 8.2 is 8.3.0. */
enum { FIRST_TESTED = 0x080200, LAST_WITH_SHORTCUTS = 0x08020c, LAST_TESTED = 0x080300 };

/* GC_arrays ends in an index of 2,048 pointers. A libgc that is linked in may lack its symbol. */
enum { SMALLEST_ARRAYS = 2 * 2048 * sizeof(void *) };

bool release_has_known_layout(void)
{
	return libgc.version >= FIRST_TESTED && libgc.version <= LAST_TESTED &&
	       libgc.arrays.end - libgc.arrays.start >= SMALLEST_ARRAYS;
}

bool release_allows_shortcuts(void)
{
	return release_has_known_layout() && libgc.version <= LAST_WITH_SHORTCUTS;
}
