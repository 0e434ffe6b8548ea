/*
 * Each door has an ordered finalizer, and its lock points back to it. So 5,000 doors and 5,000 locks are
 * never finalized or reclaimed.
 */
#include <gc.h>
#include <stdio.h>

struct door {
	struct lock *lock;
	char name[100];
};
struct lock {
	struct door *door;
	long turns;
};
static long closed;
static void shut(void *object, void *unused)
{
	closed++;
}

static __attribute__((noinline)) void fit(void)
{
	struct door *door = GC_NEW(struct door);
	door->lock = GC_NEW(struct lock);
	door->lock->door = door;
	GC_REGISTER_FINALIZER(door, shut, 0, 0, 0);
}

int main(void)
{
	GC_INIT();
	GC_set_warn_proc(GC_ignore_warn_proc); /* as most runtimes do */
	for (int i = 0; i < 5000; i++) {
		fit();
		for (int j = 0; j < 20; j++)
			GC_MALLOC_ATOMIC(200);
	}
	GC_gcollect();
	printf("closed %ld of 5000\n", closed);
}
