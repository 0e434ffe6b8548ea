/*
 * Threads that build a seeded random graph, with long lists, frees and reallocs, and free each
 * other's buffers. At the end it walks the graph itself, and prints the figures for `struct vertex`
 * and `struct buffer`. usage: graph SEED [incremental]
 */
#define GC_THREADS
#include <gc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 4, ROOTS = 512, STEPS = 12000, LIST = 20000 };

struct vertex {
	struct vertex *next;
	long visited;
};

/* Apart from the vertices, since one stale word can hold all of a list. */
struct cell {
	struct cell *next;
};

struct buffer {
	char bytes[40];
};

struct vertex *roots[THREADS][ROOTS];
struct buffer *_Atomic mailboxes[ROOTS];
static _Atomic long vertices, buffers, freed;
static unsigned first_seed;

static struct vertex *vertex(struct vertex *next)
{
	struct vertex *made = GC_MALLOC(sizeof *made);
	made->next = next;
	vertices++;
	return made;
}

static void trade_buffer(unsigned *seed)
{
	struct buffer *buffer = GC_MALLOC_ATOMIC(sizeof *buffer);
	struct buffer *larger = GC_REALLOC(buffer, sizeof *buffer * (size_t)(1 + rand_r(seed) % 3));
	buffers += 1 + (larger != buffer);
	struct buffer *other = atomic_exchange(&mailboxes[rand_r(seed) % ROOTS], larger);
	freed += (larger != buffer) + (other != NULL);
	GC_FREE(other);
}

static void *work(void *own)
{
	struct vertex **slots = own;
	unsigned seed = first_seed + (unsigned)((slots - roots[0]) / ROOTS);
	struct cell *volatile list = NULL;
	for (int i = 0; i < LIST; i++) {
		struct cell *cell = GC_MALLOC(sizeof *cell);
		cell->next = list;
		list = cell;
	}
	list = NULL;
	for (int step = 0; step < STEPS; step++) {
		struct vertex **slot = &slots[rand_r(&seed) % ROOTS];
		*slot = vertex(rand_r(&seed) % 4 ? slots[rand_r(&seed) % ROOTS] : NULL);
		if (!(*slot)->next)
			(*slot)->next = vertex(*slot);
		trade_buffer(&seed);
	}
	return NULL;
}

int main(int count, char **arguments)
{
	GC_INIT();
	first_seed = count > 1 ? (unsigned)strtoul(arguments[1], NULL, 10) : 1;
	if (count > 2)
		GC_enable_incremental();
	pthread_t threads[THREADS];
	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, work, roots[i]);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	long reached = 0;
	for (int i = 0; i < THREADS * ROOTS; i++)
		for (struct vertex *at = roots[i / ROOTS][i % ROOTS]; at && !at->visited;
		     at = at->next)
			reached += at->visited = 1;
	printf("%ld %ld %ld %ld\n", vertices, reached, buffers, freed);
}
