/* 3,000 `struct ours` and 2,000 `struct theirs`, of which 1,000 each are freed across the boundary.
 */
#include "library.h"

void *volatile sink;

int main(void)
{
	GC_INIT();
	for (int i = 0; i < 1000; i++) {
		library_free(make_ours());
		GC_FREE(library_make());
		sink = make_ours();
		sink = make_ours();
		sink = library_make();
	}
}
