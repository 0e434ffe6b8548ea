/*
 * usage: waits WAY. Keeps 100 links, prints its pid, and waits in that way for standard input to
 * end. It then says whether anything disturbed it, and allocates once more.
 */
#define GC_THREADS
#include <gc.h>
#include <gc/gc_mark.h>
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct link {
	struct link *next;
};

struct link *chain;
static int finalized, collections;
static struct pollfd input = {.events = POLLIN};

static void finalize(void *object, void *data)
{
	(void)object, (void)data;
	finalized++;
}

static void count_collection(void)
{
	collections++;
}

static void make_objects(void)
{
	for (int i = 0; i < 100; i++) {
		struct link *link = GC_NEW(struct link);
		link->next = chain;
		chain = link;
		GC_register_finalizer(GC_MALLOC(8), finalize, NULL, NULL, NULL);
	}
}

static bool wait_by(const char *way)
{
	if (strcmp(way, "read") == 0)
		return poll(&input, 1, -1) == 1;
	while (poll(&input, 1, 0) == 0)
		if (!GC_MALLOC(1000))
			return false;
	return true;
}

int main(int count, char **arguments)
{
	GC_INIT();
	make_objects();
	GC_set_start_callback(count_collection);
	dprintf(1, "%d\n", getpid());
	const bool is_calm = count == 2 && wait_by(arguments[1]);
	printf("%s, %d collections, %d finalized\n", is_calm ? "calm" : "disturbed", collections,
	       finalized);
	return !GC_MALLOC(8);
}
