/*
 * A service with a cache that is full after a tenth of the run, and with a slow leak if LEAK_EVERY
 * is not 0. It prints its own counts of births and frees at the end.
 *
 * usage: long_service ROUNDS LEAK_EVERY [wait]
 * With `wait`, it prints "ready" after those rounds, and then reads more numbers of rounds.
 */
#include <gc.h>
#include <stdio.h>
#include <stdlib.h>

enum { PAGES = 2000, REQUESTS = 60 };

struct page {
	char text[200];
};

struct session {
	struct session *next;
	char data[120];
};

struct page *cache[PAGES];
struct session *sessions;
void *volatile sink;
static long rounds, leaked, born, freed;
static unsigned seed = 1;

/* Sizes that vary make a large trace from few objects. */
static void serve_requests(void)
{
	for (int i = 0; i < REQUESTS; i++, born++) {
		sink = GC_MALLOC_ATOMIC(16 + (size_t)rand_r(&seed) % 200);
		if (rand_r(&seed) % 16)
			continue;
		GC_FREE(sink);
		freed++;
	}
	sink = NULL;
}

static void work(long count, long leak_every)
{
	for (long end = rounds + count; rounds < end; rounds++, born++) {
		cache[rounds % PAGES] = GC_NEW_ATOMIC(struct page);
		serve_requests();
		if (!leak_every || rounds % leak_every)
			continue;
		struct session *session = GC_NEW(struct session);
		session->next = sessions;
		sessions = session;
		leaked++;
	}
}

int main(int count, char **arguments)
{
	if (count < 3)
		return 2;
	GC_INIT();
	const long leak_every = strtol(arguments[2], NULL, 10);
	work(strtol(arguments[1], NULL, 10), leak_every);
	for (char line[32]; count > 3; work(strtol(line, NULL, 10), leak_every)) {
		printf("ready %ld\n", rounds);
		if (fflush(stdout) != 0 || !fgets(line, sizeof line, stdin))
			break;
	}
	printf("[%ld,%ld]\n", born + leaked, freed);
}
