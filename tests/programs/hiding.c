/* Pointers in memory that libgc does not scan: some that are faults, and some that are none. */
#define GC_THREADS
#include <gc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define KIND(name)                                                                                 \
	struct name {                                                                              \
		long words[3];                                                                     \
	}
KIND(in_mapping);
KIND(in_atomic);
KIND(in_grown_block);
KIND(in_other_thread);
KIND(weakly_linked);
KIND(in_freed_block);
KIND(in_unmapped);
KIND(in_added_roots);
KIND(also_held);
KIND(filler);

enum { COUNT = 50, BYTES = COUNT * sizeof(void *) };

static __thread void *volatile mine[COUNT];
static void *volatile *volatile atomic, *volatile held[COUNT], *volatile last;
static pthread_barrier_t barrier;

static void *volatile *mapping(void)
{
	return mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void *work(void *unused)
{
	for (int i = 0; i < COUNT; i++)
		mine[i] = GC_NEW(struct in_other_thread);
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	return unused;
}

static __attribute__((noinline)) void hide(void)
{
	static void *volatile *grown, *volatile *weak, *volatile *copies;
	void *volatile *mapped = mapping(), *volatile *unmapped = mapping(),
	               *volatile *roots = mapping(), *volatile *freed = malloc(BYTES);
	atomic = GC_MALLOC_ATOMIC(BYTES);
	grown = malloc(BYTES);
	weak = malloc(BYTES);
	copies = malloc(BYTES);
	GC_add_roots((void *)roots, (void *)(roots + COUNT));
	for (int i = 0; i < COUNT; i++) {
		mapped[i] = GC_NEW(struct in_mapping);
		atomic[i] = GC_NEW(struct in_atomic);
		grown[i] = GC_NEW(struct in_grown_block);
		freed[i] = GC_NEW(struct in_freed_block);
		unmapped[i] = GC_NEW(struct in_unmapped);
		roots[i] = GC_NEW(struct in_added_roots);
		copies[i] = held[i] = GC_NEW(struct also_held);
		weak[i] = GC_NEW(struct weakly_linked);
		GC_GENERAL_REGISTER_DISAPPEARING_LINK((void **)&weak[i], weak[i]);
	}
	grown = realloc((void *)grown, 100000);
	free((void *)freed);
	last = malloc(BYTES); /* which may be the same block */
	munmap((void *)unmapped, BYTES);
}

int main(void)
{
	pthread_t thread;
	GC_INIT();
	GC_disable();
	pthread_barrier_init(&barrier, NULL, 2);
	pthread_create(&thread, NULL, work, NULL);
	pthread_barrier_wait(&barrier);
	hide();
	GC_enable();
	for (int i = 0; i < 200000; i++) {
		last = GC_NEW(struct filler);
		last = memset(GC_MALLOC_ATOMIC(200), 'x', (size_t)i % 8);
	}
	pthread_barrier_wait(&barrier);
	pthread_join(thread, NULL);
	puts("done");
	return 0;
}
