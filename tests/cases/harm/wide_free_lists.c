/* Counts the objects that are of the wrong kind, not cleared or lost, which must all be 0. */
#include <gc/gc.h>
#include <gc/gc_mark.h>
#include <stdio.h>
#include <string.h>

enum { COUNT = 20000 };
struct box { long *value; long spare[2]; };
static struct box *boxes[COUNT];

int main(void)
{
	GC_INIT();
	/* Pointer-free objects come first, so that theirs is the first list to be filled. */
	for (int i = 0; i < 1000; i++)
		GC_MALLOC_ATOMIC(40);
	long wrong_kind = 0, dirty = 0, lost = 0;
	for (long i = 0; i < COUNT; i++) {
		memset(GC_MALLOC_ATOMIC(420), 'x', 420); /* 27 granules: 25 more than a box has */
		struct box *box = boxes[i] = GC_MALLOC(sizeof *box);
		wrong_kind += GC_get_kind_and_size(box, NULL) != 1;
		dirty += box->value || box->spare[0];
		*(box->value = GC_MALLOC_ATOMIC(40)) = i;
	}
	GC_gcollect();
	for (int i = 0; i < 200000; i++)
		memset(GC_MALLOC_ATOMIC(40), 0xff, 40);
	for (long i = 0; i < COUNT; i++)
		lost += *boxes[i]->value != i;
	printf("%ld of the wrong kind, %ld not cleared, %ld lost\n", wrong_kind, dirty, lost);
	return wrong_kind || dirty || lost;
}
