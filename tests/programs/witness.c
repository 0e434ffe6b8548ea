/*
 * Threads that build a seeded random graph, with frees and reallocs, and give each object a long
 * weak link. At the end it prints a line for each: its thread, its rank there, and its fate. That
 * is the collection that cleared its link, or else "freed", "reached" by a walk, or "unreached".
 * usage: witness SEED [incremental]
 */
#define GC_THREADS
#define _GNU_SOURCE 1
#include <dlfcn.h>
#include <gc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { THREADS = 4, ROOTS = 64, OBJECTS = 5000, EDGES = 2, BUFFER_BYTES = 100 };

struct witness {
	void *link; /* never the address, which would hold the object */
	_Atomic bool is_linked;
	bool is_freed, is_reached;
	int cleared_at;
};

struct vertex {
	struct witness *witness;
	struct vertex *edges[EDGES];
};

static struct worker {
	long thread;
	unsigned seed, count;
	struct witness *witnesses;
} workers[THREADS];

struct vertex *_Atomic roots[ROOTS], *_Atomic buffers[ROOTS];
static int collections;
/* libgc's own: gclife would answer the sight of a long link by changing to the mark check. */
static int (*register_link)(void **link, const void *object), (*unregister_link)(void **link);

static void look_at_links(GC_EventType event)
{
	if (event != GC_EVENT_RECLAIM_END)
		return;
	collections++;
	for (int i = 0; i < THREADS * OBJECTS; i++) {
		struct witness *witness = &workers[i / OBJECTS].witnesses[i % OBJECTS];
		if (witness->is_linked && !witness->link && !witness->cleared_at)
			witness->cleared_at = collections;
	}
}

static struct vertex *watch(struct worker *worker, struct vertex *vertex)
{
	struct witness *witness = vertex->witness = &worker->witnesses[worker->count++];
	witness->link = witness;
	witness->is_linked = true;
	register_link(&witness->link, vertex);
	return vertex;
}

static struct vertex *_Atomic *any(struct worker *worker, struct vertex *_Atomic *slots)
{
	return &slots[rand_r(&worker->seed) % ROOTS];
}

static void link_up(struct worker *worker)
{
	struct vertex *vertex = watch(worker, GC_MALLOC(sizeof *vertex));
	for (int i = 0; i < EDGES; i++) {
		const int choice = rand_r(&worker->seed) % 8;
		vertex->edges[i] = choice < 3 ? *any(worker, roots) : choice == 3 ? vertex : NULL;
	}
	*any(worker, roots) = vertex;
}

/* Takes a buffer that any thread made, and frees, resizes or drops it. */
static void trade(struct worker *worker)
{
	struct vertex *buffer = atomic_exchange(any(worker, buffers), NULL);
	const int choice = rand_r(&worker->seed) % 6;
	if (!buffer || choice == 0) {
		buffer = watch(worker, GC_MALLOC_ATOMIC(BUFFER_BYTES));
	} else {
		struct witness *witness = buffer->witness;
		const GC_hidden_pointer before = GC_HIDE_POINTER(buffer);
		unregister_link(&witness->link);
		buffer = GC_REALLOC(buffer, BUFFER_BYTES * (size_t)(choice - 1)); /* 0 frees it */
		witness->is_freed = GC_HIDE_POINTER(buffer) != before;
		if (!witness->is_freed)
			register_link(&witness->link, buffer);
		else if (buffer)
			watch(worker, buffer);
	}
	*any(worker, buffers) = buffer;
}

static void *work(void *own)
{
	struct worker *worker = own;
	worker->thread = syscall(SYS_gettid);
	while (worker->count < OBJECTS) {
		(rand_r(&worker->seed) % 3 ? link_up : trade)(worker);
		if (rand_r(&worker->seed) % 1000 == 0)
			GC_gcollect();
	}
	return NULL;
}

static void walk(const struct vertex *vertex) /* NOLINT(misc-no-recursion): the graph is shallow */
{
	if (!vertex || vertex->witness->is_reached)
		return;
	vertex->witness->is_reached = true;
	for (int i = 0; i < EDGES; i++)
		walk(vertex->edges[i]);
}

static void print_fates(const struct worker *worker)
{
	for (int rank = 0; rank < OBJECTS; rank++) {
		const struct witness *witness = &worker->witnesses[rank];
		printf("%ld %d ", worker->thread, rank);
		if (witness->cleared_at)
			printf("%d\n", witness->cleared_at);
		else
			puts(witness->is_freed     ? "freed"
			     : witness->is_reached ? "reached"
			                           : "unreached");
	}
}

int main(int count, char **arguments)
{
	GC_INIT();
	if (count > 2)
		GC_enable_incremental();
	void *libgc = dlopen("libgc.so.1", RTLD_NOW);
	__typeof__(dlsym) *find; /* past gclife's hook on it */
	*(void **)&find = dlvsym(dlopen("libc.so.6", RTLD_NOW), "dlsym", "GLIBC_2.34");
	*(void **)&register_link = find(libgc, "GC_register_long_link");
	*(void **)&unregister_link = find(libgc, "GC_unregister_long_link");
	for (unsigned i = 0; i < THREADS; i++)
		workers[i] = (struct worker){.seed = (unsigned)strtoul(arguments[1], NULL, 10) + i,
		                             .witnesses = calloc(OBJECTS, sizeof(struct witness))};
	GC_set_on_collection_event(look_at_links);
	pthread_t threads[THREADS];
	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, work, &workers[i]);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	GC_gcollect();
	for (int i = 0; i < ROOTS; i++) {
		walk(roots[i]);
		if (buffers[i])
			buffers[i]->witness->is_reached = true;
	}
	for (int i = 0; i < THREADS; i++)
		print_fates(&workers[i]);
}
