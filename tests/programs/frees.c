/*
 * Frees every object that it makes, and prints how many those were. Threads free some at once, and
 * leave others for any thread to free later, while the main thread collects again and again. With
 * an argument, the objects come from allocators that return an address within the object.
 */
#define GC_THREADS
#include <gc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { THREADS = 4, STEPS = 150000, SLOTS = 64 };

static void *_Atomic slots[SLOTS];
static _Atomic long made, finished;
static bool is_debug;

static void *make(unsigned choice)
{
	const size_t size = 8 + choice / 8 % 200;
	made++;
	if (is_debug)
		return GC_debug_malloc(size, GC_EXTRAS);
	switch (choice % 8) {
	case 0:
		return GC_malloc_uncollectable(size);
	case 1:
		return GC_malloc_atomic_ignore_off_page(size);
	case 2:
		return GC_strdup("text");
	default:
		return GC_malloc(size);
	}
}

static void release(void *object)
{
	if (is_debug)
		GC_debug_free(object);
	else
		GC_free(object);
}

static void *work(void *number)
{
	unsigned seed = (unsigned)(size_t)number;
	for (int step = 0; step < STEPS; step++) {
		void *object = make((unsigned)rand_r(&seed));
		if (!is_debug && step % 50 == 0) {
			const GC_hidden_pointer before = GC_HIDE_POINTER(object);
			object = GC_realloc(object, 400);
			made += GC_HIDE_POINTER(object) != before;
		}
		release(rand_r(&seed) % 8 ? object
		                          : atomic_exchange(&slots[rand_r(&seed) % SLOTS], object));
	}
	finished++;
	return NULL;
}

int main(int count, __attribute__((unused)) char **arguments)
{
	pthread_t threads[THREADS];
	is_debug = count > 1;
	GC_INIT();
	for (size_t i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, work, (void *)i);
	while (finished < THREADS) {
		usleep(300);
		GC_gcollect();
	}
	for (size_t i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	for (size_t i = 0; i < SLOTS; i++)
		release(slots[i]);
	printf("%ld\n", made);
	return 0;
}
