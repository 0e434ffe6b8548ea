/*
 * usage: queues in_order|at_random THREADS STEPS [killed]
 *
 * Threads replace the entries of a shared table, and free the old ones long after their births, as
 * a queue or a cache does. The two types have one size, and so take each other's addresses. It
 * prints how many objects of each type were made and freed.
 */
#define GC_THREADS
#include <gc.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SLOTS = 3000, MOST_THREADS = 8 };

struct odd {
	long kind, words[3];
};

struct even {
	long kind, words[3];
};

static struct worker {
	unsigned seed;
	long made[2], freed[2];
} __attribute__((aligned(128))) workers[MOST_THREADS];

static long *_Atomic table[SLOTS];
static bool is_in_order;
static long steps;

static void *work(void *data)
{
	struct worker *worker = data;
	for (long step = 0; step < steps; step++) {
		const unsigned choice = (worker->seed = worker->seed * 1103515245 + 12345) >> 8;
		const long kind = choice >> 20 & 1;
		long *entry = kind ? &GC_NEW(struct odd)->kind : &GC_NEW(struct even)->kind;
		*entry = kind;
		worker->made[kind]++;
		entry = atomic_exchange(&table[(is_in_order ? step : choice) % SLOTS], entry);
		if (entry)
			worker->freed[*entry]++;
		GC_FREE(entry);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[MOST_THREADS];
	const unsigned count = (unsigned)strtoul(argv[2], NULL, 10);
	is_in_order = strcmp(argv[1], "in_order") == 0;
	steps = strtol(argv[3], NULL, 10);
	GC_INIT();
	for (unsigned i = 1; i < count; i++) {
		workers[i].seed = i;
		pthread_create(&threads[i], NULL, work, &workers[i]);
	}
	work(workers);
	for (unsigned i = 1; i < count; i++)
		pthread_join(threads[i], NULL);
	for (int kind = 0; kind < 2; kind++) {
		long made = 0, freed = 0;
		for (unsigned i = 0; i < count; i++) {
			made += workers[i].made[kind];
			freed += workers[i].freed[kind];
		}
		printf("[%ld,%ld,%ld]\n", made, freed, made - freed);
	}
	if (fflush(stdout) == 0 && argc > 4)
		(void)raise(SIGKILL);
}
