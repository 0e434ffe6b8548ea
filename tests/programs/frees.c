/*
 * Frees every object that it makes, and prints how many those were and their bytes. Threads resize
 * some, free some at once, and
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
static _Atomic long made, bytes, finished;
static bool is_debug;

static void *make(unsigned choice, size_t *size)
{
	*size = choice % 8 == 2 && !is_debug ? sizeof "text" : 8 + choice / 8 % 200;
	made++;
	bytes += (long)*size;
	if (is_debug)
		return GC_debug_malloc(*size, GC_EXTRAS);
	switch (choice % 8) {
	case 0:
		return GC_malloc_uncollectable(*size);
	case 1:
		return GC_malloc_atomic_ignore_off_page(*size);
	case 2:
		return GC_strdup("text");
	default:
		return GC_malloc(*size);
	}
}

/* A small step often leaves the object in place. One step in a thousand is too large for a log. */
static void *grow(void *object, size_t *size, unsigned choice)
{
	const GC_hidden_pointer before = GC_HIDE_POINTER(object);
	const size_t step = choice % 1000 == 0 ? 40000 : choice % 2 ? 1 + choice / 2 % 8 : 300;
	object = GC_realloc(object, *size += step);
	made += GC_HIDE_POINTER(object) != before;
	bytes += (long)(GC_HIDE_POINTER(object) != before ? *size : step);
	return object;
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
		size_t size;
		void *object = make((unsigned)rand_r(&seed), &size);
		while (!is_debug && rand_r(&seed) % 3 == 0)
			object = grow(object, &size, (unsigned)rand_r(&seed));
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
	printf("%ld %ld\n", made, bytes);
	return 0;
}
