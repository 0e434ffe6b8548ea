/* Makes libgc warn of very large blocks: a table of numbers points all over the heap. */
#include <gc.h>
#include <stdint.h>

enum { HEAP = 32 << 20, SPACING = 64 << 10 };

uintptr_t numbers[2 * HEAP / SPACING];
void *volatile last;

int main(void)
{
	GC_INIT();
	GC_expand_hp(HEAP);
	const uintptr_t middle =
	        (uintptr_t)GC_MALLOC_ATOMIC(1 << 20); /* too large for the first part */
	for (uintptr_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
		numbers[i] = middle - HEAP + i * SPACING;
	GC_gcollect();
	GC_gcollect();
	for (int i = 0; i < 30; i++) {
		last = GC_MALLOC(2000);
		last = GC_MALLOC(400000); /* the cause */
	}
}
