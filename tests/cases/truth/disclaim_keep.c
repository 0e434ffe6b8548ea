/*
 * A disclaim procedure keeps unmarked objects, and the program takes them back: all 1,000 are alive.
 */
#include <gc.h>
#include <gc/gc_disclaim.h>
#include <gc/gc_mark.h>
#include <stdio.h>

struct pooled {
	long used;
	char pad[40];
};
static GC_hidden_pointer hidden[1000];
struct pooled *volatile back[1000];

static int keep(void *object)
{
	return ((struct pooled *)object)->used == 1;
}

int main(void)
{
	GC_INIT();
	int kind = (int)GC_new_kind(GC_new_free_list(), GC_DS_LENGTH, 1, 1), intact = 0;
	GC_register_disclaim_proc(kind, keep, 0);
	for (int i = 0; i < 1000; i++) {
		struct pooled *object = GC_generic_malloc(sizeof(struct pooled), kind);
		object->used = 1;
		hidden[i] = GC_HIDE_POINTER(object);
		if (i % 10 == 0) /* so that no block is empty, and each is swept lazily */
			back[i] = object;
	}
	GC_gcollect();
	GC_gcollect();
	for (int i = 0; i < 1000; i++) {
		back[i] = GC_REVEAL_POINTER(hidden[i]);
		intact += back[i]->used == 1 && GC_base(back[i]) == back[i];
	}
	printf("intact %d\n", intact);
	return 0;
}
