/*
 * Makes 40,000 objects at a point where a collection would harm it, in the way that the argument
 * names. Its heap is large enough that libgc never collects by itself.
 */
#define GC_THREADS
#define GC_NO_THREAD_REDIRECTS
#include <gc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

void *volatile kept;

static void allocate(void)
{
	const GC_word before = GC_get_gc_no();
	for (int i = 0; i < 40000; i++)
		kept = GC_MALLOC(64);
	printf("%lu collections\n", (unsigned long)(GC_get_gc_no() - before));
}

static void *run_thread(void *unused)
{
	allocate();
	return unused;
}

int main(int argc, char **argv)
{
	enum { STACK_BYTES = 1 << 20 };
	const char *way = argv[argc - 1];
	GC_INIT();
	GC_expand_hp(64 << 20);
	GC_set_min_bytes_allocd(32 << 20);
	if (strcmp(way, "fiber") == 0) {
		static ucontext_t fiber, back;
		getcontext(&fiber);
		fiber.uc_stack = (stack_t){.ss_sp = malloc(STACK_BYTES), .ss_size = STACK_BYTES};
		fiber.uc_link = &back;
		makecontext(&fiber, allocate, 0);
		swapcontext(&back, &fiber);
	} else if (strcmp(way, "thread") == 0) {
		pthread_t thread;
		GC_allow_register_threads();
		pthread_create(&thread, NULL, run_thread, NULL);
		pthread_join(thread, NULL);
	} else {
		GC_set_disable_automatic_collection(1);
		allocate();
	}
}
