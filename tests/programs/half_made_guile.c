/*
 * Built under the name of libguile, this makes objects as that library does, but collects while
 * each is half written, as another thread might. It prints each type and how many it made.
 */
#include <gc.h>
#include <gc/gc_inline.h>
#include <stdint.h>
#include <stdio.h>

enum { COUNT = 5, VARIABLE = 0x07, STRING_BUFFER = 0x27, BYTEVECTOR = 0x4d, FALSE = 4 };
volatile uintptr_t *volatile kept[3 * COUNT];
void *batch;

int main(void)
{
	for (int i = 0; i < COUNT; i++) {
		if (!batch)
			GC_generic_malloc_many(16, GC_I_NORMAL, &batch);
		volatile uintptr_t *words = kept[3 * i] = batch;
		batch = GC_NEXT(batch);
		words[1] = FALSE;
		GC_gcollect();
		words[0] = VARIABLE;

		words = kept[3 * i + 1] = GC_MALLOC_ATOMIC(16 + 100 + 1);
		words[1] = 7777;
		words[0] = STRING_BUFFER;
		GC_gcollect();
		words[1] = 100;

		words = kept[3 * i + 2] = GC_MALLOC_ATOMIC(32 + 5000);
		words[0] = 0x6565656565656565; /* what an earlier object left there */
		GC_gcollect();
		words[0] = BYTEVECTOR;
		words[1] = 5000;
		words[2] = (uintptr_t)(words + 4);
	}
	printf("variable %d\nstring buffer %d\nbytevector %d\n", COUNT, COUNT, COUNT);
}
