/*
 * With no argument, it makes 12,000 objects, frees 2,000 and keeps 5,000.
 * With a number, it makes that many for each line that it reads, in each of three threads, and
 * prints its pid. With a second argument, it is killed outright once they have.
 */
#define GC_THREADS
#include <errno.h>
#include <gc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { THREADS = 3, KEPT = 7000 };

struct item {
	long number;
};

void *kept[KEPT], *volatile sink;
static long count;
static pthread_barrier_t done;

static int make_and_free(void)
{
	errno = 0;
	for (int i = 0; i < 12000; i++)
		kept[i % KEPT] = GC_NEW(struct item);
	for (int i = 0; i < 2000; i++) {
		GC_FREE(kept[i]);
		kept[i] = NULL;
	}
	GC_gcollect();
	return errno == ENOMEM;
}

static void *make(void *stays)
{
	for (long i = 0; i < count; i++)
		sink = GC_NEW(struct item);
	pthread_barrier_wait(&done);
	while (stays)
		pause();
	return NULL;
}

int main(int argument_count, char **arguments)
{
	GC_INIT();
	if (argument_count == 1)
		return make_and_free();
	count = strtol(arguments[1], NULL, 10);
	pthread_barrier_init(&done, NULL, THREADS + 1);
	while (getchar() != EOF) {
		pthread_t threads[THREADS];
		for (int i = 0; i < THREADS; i++)
			pthread_create(&threads[i], NULL, make, arguments[2]);
		pthread_barrier_wait(&done);
		if (arguments[2])
			(void)raise(SIGKILL);
		for (int i = 0; i < THREADS; i++)
			pthread_join(threads[i], NULL);
		dprintf(STDOUT_FILENO, "%d\n", getpid());
	}
}
