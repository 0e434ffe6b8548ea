/*
 * Each of 100 threads holds an object on its stack. Many more threads have ended without being
 * joined, so their records come first in the chains of libgc's table of threads.
 */
#define GC_THREADS
#include <gc/gc.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <unistd.h>

enum { HOLDERS = 100, ENDED = 500, HELD_BYTES = 600, STACK_BYTES = 256 * 1024 };

static sem_t started;

static void *hold(void *unused)
{
	void *volatile held = GC_MALLOC_ATOMIC(HELD_BYTES);
	sem_post(&started);
	while (held)
		pause();
	return unused;
}

static void *end(void *unused)
{
	sem_post(&started);
	return unused;
}

int main(void)
{
	pthread_t thread;
	pthread_attr_t small;
	GC_INIT();
	sem_init(&started, 0, 0);
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, STACK_BYTES);
	for (int i = 0; i < HOLDERS + ENDED; i++) {
		pthread_create(&thread, &small, i < HOLDERS ? hold : end, NULL);
		while (sem_wait(&started))
			continue;
	}
	puts("");
	(void)fflush(stdout);
	while (getchar() != EOF)
		continue;
}
