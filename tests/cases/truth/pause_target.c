/*
 * With a pause target, one incremental collection stops the world several times. The program
 * prints two bounds on the longest stop, in nanoseconds. Its hook runs just after gclife's, so it
 * measures a span that lies within each stop, and a span that contains the stop. A pause leaves out
 * gclife's own work at the end of marking, so a stop with that event gives no lower bound.
 */
#include <gc.h>
#include <stdio.h>
#include <time.h>

struct node {
	struct node *next;
	char pad[24];
} * head;
void *volatile sink;
static long long latest, before_stop, stopped, least, most;

static long long now(void)
{
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static void hear(GC_EventType event)
{
	const long long previous = latest;
	latest = now();
	if (event == GC_EVENT_PRE_STOP_WORLD) {
		before_stop = previous;
		stopped = latest;
	}
	if (event == GC_EVENT_MARK_END)
		stopped = 0;
	if (event == GC_EVENT_POST_START_WORLD && stopped && previous - stopped > least)
		least = previous - stopped;
	if (event == GC_EVENT_POST_START_WORLD && latest - before_stop > most)
		most = latest - before_stop;
}

int main(void)
{
	GC_INIT();
	GC_set_on_collection_event(hear);
	for (int i = 0; i < 2000000; i++) {
		latest = now();
		struct node *node = GC_MALLOC(sizeof(struct node));
		node->next = head;
		head = node;
		sink = GC_MALLOC_ATOMIC(64);
	}
	printf("%lld %lld\n", least, most);
	return 0;
}
