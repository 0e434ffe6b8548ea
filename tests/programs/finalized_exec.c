/*
 * usage: finalized_exec PROGRAM
 *
 * Drops 1,000 objects from GC_finalized_malloc(), and calls exec. If that fails, it prints how many
 * were finalized by then, and whether a collection finalizes most of them afterwards.
 */
#include <gc.h>
#include <gc/gc_disclaim.h>
#include <stdio.h>
#include <unistd.h>

enum { COUNT = 1000 };

static int finalized;

static void finalize(void *object, void *unused)
{
	finalized += object != unused;
}

int main(int argc, char **argv)
{
	static const struct GC_finalizer_closure closure = {finalize, NULL};
	GC_INIT();
	GC_init_finalized_malloc();
	GC_disable();
	for (int i = 0; i < COUNT; i++)
		GC_finalized_malloc(16, &closure);
	GC_enable();
	execv(argv[argc - 1], argv + argc - 1);
	const int early = finalized;
	GC_gcollect();
	printf("%d early, %s later\n", early, finalized > COUNT / 2 ? "most" : "few");
}
