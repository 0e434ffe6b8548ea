/*
 * A server in a steady state, paced to make so many objects in so many seconds. Its threads come
 * and go, and free and resize too. It leaks LEAKED tickets, evenly over the run. Each hundredth of
 * the way it prints its resident kilobytes, and last its own count of births and frees. usage: soak
 * OBJECTS SECONDS
 */
#define GC_THREADS
#include <gc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
	THREADS = 3,
	KEPT = 1 << 16,
	SHIFT_OBJECTS = 50000,
	READINGS = 100,
	CHAIN = 30,
	LEAKED = 10000
};

struct cell {
	struct cell *next;
};

struct ticket {
	struct ticket *next;
	char text[150];
};

struct ticket *tickets;
struct cell *_Atomic kept[KEPT];
static _Atomic long born, freed;

static void *work_a_shift(void *own_seed)
{
	long made = 0, dropped = 0;
	for (; made < SHIFT_OBJECTS; made += CHAIN + 1) {
		struct cell *first = GC_NEW(struct cell), *last = first;
		for (int i = 1; i < CHAIN; i++)
			last = last->next = GC_NEW(struct cell);
		last->next = rand_r(own_seed) % 2 ? first : last;
		kept[rand_r(own_seed) % KEPT] = last;
		char *text = GC_MALLOC_ATOMIC(40);
		char *longer = GC_REALLOC(text, 40 + (size_t)rand_r(own_seed) % 40);
		made += longer != text;
		dropped += 1 + (longer != text);
		GC_FREE(longer);
	}
	born += made;
	freed += dropped;
	return NULL;
}

static void leak_tickets(double done)
{
	static int leaked;
	for (; leaked < done * LEAKED; leaked++, born++) {
		struct ticket *ticket = GC_NEW(struct ticket);
		ticket->next = tickets;
		tickets = ticket;
	}
}

static double now(void)
{
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void print_resident_size(void)
{
	char line[128] = "", *rest;
	FILE *sizes = fopen("/proc/self/statm", "r");
	(void)!fgets(line, sizeof line, sizes);
	(void)fclose(sizes);
	(void)strtol(line, &rest, 10);
	printf("%ld\n", strtol(rest, NULL, 10) * getpagesize() / 1024);
}

int main(int count, char **arguments)
{
	if (count != 3)
		return 2;
	GC_INIT();
	const double objects = strtod(arguments[1], NULL), seconds = strtod(arguments[2], NULL);
	const double start = now();
	unsigned seeds[THREADS] = {1, 2, 3};
	for (int readings = 0; readings < READINGS;) {
		pthread_t threads[THREADS];
		for (int i = 0; i < THREADS; i++)
			pthread_create(&threads[i], NULL, work_a_shift, &seeds[i]);
		for (int i = 0; i < THREADS; i++)
			pthread_join(threads[i], NULL);
		const double done = (double)born / objects;
		leak_tickets(done);
		while (now() - start < done * seconds)
			usleep(1000);
		for (; readings < READINGS && readings + 1 <= done * READINGS; readings++)
			print_resident_size();
	}
	printf("[%ld,%ld]\n", born, freed);
}
